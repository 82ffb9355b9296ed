"""Proves each function that is in C, in each build."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from fieldsmith.garbage import without_cycle_collection
from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.builds import Build, builds
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.dispatch import Choice
from fieldsmith.proof.c.elements import ElementPath
from fieldsmith.proof.c.goals import Function, Goal, PathEnd, ZeroTest, layouts
from fieldsmith.proof.c.homes import Layer
from fieldsmith.proof.c.inversion import Inversion
from fieldsmith.proof.c.kernels import Kernel
from fieldsmith.proof.c.legendre import Legendre
from fieldsmith.proof.c.machine import Machine
from fieldsmith.proof.c.packing import Holding, Packing
from fieldsmith.proof.c.roots import SquareRoot
from fieldsmith.proof.c.tokens import Place, SourceError, preprocessed
from fieldsmith.proof.c.unit import Unit
from fieldsmith.proof.preprocessor import Ask, every_outcome
from fieldsmith.proof.program import CALLS, READABLE, RefusalError
from fieldsmith.representations.contracts import Contract, contracts
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.proved_c import KERNELS

UNPROVED_HELPER = "a private function"
_GOALS: dict[str, type[Function]] = {
    "fp_is_zero": ZeroTest,
    "fp_inv": Inversion,
    "fp_is_square": Legendre,
    "fp_sqrt": SquareRoot,
    "fp2_sqrt": SquareRoot,
}
_ILL_FORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What C may raise that no compiler would take, or that is nested too deeply."""

Outcome = frozenset[str] | SourceError
"""The functions whose contracts a proof rests on, or why there is no proof."""


class _Shared(NamedTuple):
    """By all the proofs of a library."""

    name: str
    plan: Plan
    contracts: dict[str, Contract]
    callees: dict[str, Contract]
    """Those that a caller's proof can use. Both are by symbol."""
    homes: dict[str, str]
    """The file that defines each function that is to be proved, by symbol."""
    holdings: dict[str, Holding]
    """Of each function that packs or unpacks, by symbol."""
    dispatched: frozenset[str]
    """Under --dispatch, the symbols of the assembly."""
    done: dict[object, frozenset[str]]
    folders: dict[object, dict[str, Outcome]]
    """What has been found in this process: by a function's text, and by a folder's."""


class _Context:
    def __init__(self, shared: _Shared, machine: Machine, file: str, symbol: str) -> None:
        self._shared, self._machine, self._file, self.symbol = shared, machine, file, symbol
        self.plan, self._used, self._lemmas = shared.plan, set[str](), set[object]()
        unit = machine.unit
        # A function that the file has only for itself is followed, whatever its name.
        self._callees = {
            name: contract
            for name, contract in shared.callees.items()
            if name in unit.named and name not in unit.static
        }

    def follow(self, path: ElementPath, arguments: list[Any]) -> Any:
        return self._machine.follow(self.symbol, path, arguments)

    def contract(self, name: str, signature: Signature) -> Contract | None:
        if (contract := self._callees.get(name)) and contract.name not in self._used:
            if signature != meanings.signature_of(self.plan, contract):
                raise RefusalError(CALLS, f"{name} is declared with another type")
            self._used.add(contract.name)
        return contract

    def private(self, name: str) -> str:
        return name.removeprefix(f"{self._file.removesuffix('.c')}_c_")

    def is_named(self, name: str, private: str) -> bool:
        return self.private(name) == private

    def is_assembly(self, name: str) -> bool:
        is_outside = (
            name in self._shared.dispatched and not self._machine.unit.named[name].is_function
        )
        return is_outside and name.rpartition("_")[0] == self.symbol

    def is_outside(self, name: str, function: str, rests_on_it: bool) -> bool:
        unit = self._machine.unit
        if name != f"{self._shared.name}_{function}" or unit.named[name].is_function:
            return False
        self._used.update([function] * rests_on_it)
        return name not in unit.static

    def signature(self) -> Signature:
        return self._machine.signature(self.symbol)

    def _rest_on(self, name: str, prove: Callable[["_Context"], object], size: int = 0) -> None:
        inner = _Context(self._shared, self._machine, self._file, name)
        if isinstance(found := inner.outcome(partial(prove, inner), size), SourceError):
            raise found
        self._used |= found

    def kernel(self, name: str, contract: Contract) -> None:
        self._rest_on(name, lambda inner: inner.prove_function(contract, Kernel))

    def lemma(
        self, name: str, signature: Signature, goal: Callable[..., Goal] | None, size: int = 0
    ) -> None:
        if (name, size) in self._lemmas:
            return
        if self._machine.signature(name) != signature:
            raise RefusalError(CALLS, f"{name} has another type than the prover knows")
        if goal:
            self._rest_on(name, lambda inner: inner.explore(goal), size)
        else:
            self._used.add(UNPROVED_HELPER)
        self._lemmas.add((name, size))

    def explore(self, goal: Callable[["_Context", Callable[[], bool]], Goal]) -> bool:
        """Follow every path. Return whether any reads an input after it has written a result."""

        def one(ask: Ask) -> bool:
            questions = map(str, count())
            path = goal(self, lambda: ask(next(questions)))
            with suppress(PathEnd):
                path.prove()
            return path.memory.has_late_read

        return max(is_late for _, is_late in every_outcome(one, {}))

    def prove_function(self, contract: Contract, goal: type[Function]) -> None:
        if self._machine.signature(self.symbol) != meanings.signature_of(self.plan, contract):
            raise RefusalError(READABLE, "it has another type than its contract")
        for index, layout in enumerate(layouts(contract)):
            try:
                is_late = self.explore(partial(goal, contract, layout))
            except RefusalError as refusal:
                refusal.detail += ", when an operand and the result overlap" * bool(index)
                raise
            if index == 0 and not is_late and len(contract.outputs) < 2:
                break  # nothing can tell whether the result lies over an operand

    def outcome(self, prove: Callable[[], object], size: int = 0) -> Outcome:
        """Builds and folders that agree in all that a function names share its proof."""
        unit, done = self._machine.unit, self._shared.done
        text = unit.text_behind(self.symbol, self._callees)
        key = (
            self.symbol,
            size,
            text,
            any("size_t" in x for x in text) and self._machine.size_type,
        )
        try:
            if key not in done:
                prove()
                done[key] = frozenset(self._used)
        except SourceError as refusal:
            return refusal
        except RefusalError as refusal:
            file, line = unit.named[self.symbol].places[0]
            return SourceError(refusal.claim, refusal.detail, Place(file, refusal.line or line))
        except _ILL_FORMED as error:
            detail = f"the prover cannot make sense of it ({type(error).__name__})"
            return SourceError(READABLE, detail, unit.named[self.symbol].places[0])
        return done[key]


def _require_no_rival(unit: Unit, file: str, shared: _Shared) -> None:
    for symbol, home in shared.homes.items():
        found = unit.named.get(symbol)
        if found and found.is_function and home != file and symbol not in unit.static:
            raise SourceError(READABLE, f"{symbol} belongs in {home}", found.places[0])


def _machine(folder: Path, file: str, shared: _Shared, build: Build) -> Machine | SourceError:
    try:
        unit = Unit(preprocessed(folder, shared.name, file, build.macros))
        _require_no_rival(unit, file, shared)
    except SourceError as refusal:
        return refusal
    except _ILL_FORMED:
        return SourceError(READABLE, "the prover cannot make sense of it", Place(file, 0))
    return Machine(unit, build.pointer_bits)


def _outcome(shared: _Shared, machines: list[Machine | SourceError], symbol: str) -> Outcome:
    used, file = frozenset[str](), shared.homes[symbol]
    contract = shared.contracts[symbol]
    of_kernels = Choice if shared.dispatched else Kernel
    goal = of_kernels if KERNELS.fullmatch(contract.name) else _GOALS.get(contract.name, Function)
    for machine in machines:
        if isinstance(machine, SourceError):
            return machine
        if symbol not in machine.unit.named or symbol in machine.unit.static:
            return SourceError(READABLE, "it is not defined", Place(file, 0))
        context = _Context(shared, machine, file, symbol)
        if holding := shared.holdings.get(symbol):
            found = context.outcome(partial(context.explore, partial(Packing, holding)))
        else:
            found = context.outcome(partial(context.prove_function, contract, goal))
        if isinstance(found, SourceError):
            return found
        used |= found
    return used


@lru_cache(32)
def _shared(layer: Layer) -> _Shared:
    every = {f"{layer.name}_{name}": each for name, each in contracts(layer.plan).items()}
    known = (*meanings.MEANINGS, *meanings.CHOICES)
    callees = {symbol: x for symbol, x in every.items() if meanings.operation(x) in known}
    held = layer.holdings
    every |= {symbol: each.contract for symbol, each in held.items()}
    return _Shared(
        layer.name, layer.plan, every, callees, layer.homes, held, layer.dispatched, {}, {}
    )


@without_cycle_collection()
def prove_layer(folder: Path, layer: Layer) -> dict[str, Outcome]:
    """Return the outcome of each function that has a proof, over all builds.

    One that packs has that of all its paths. The choice between those is only tested.
    """
    shared, target = _shared(layer), layer.target
    sources = sorted(x for x in folder.iterdir() if x.suffix in (".c", ".h") and x.is_file())
    key = tuple((each.name, sha256(each.read_bytes()).digest()) for each in sources)
    if key in shared.folders:
        return shared.folders[key]
    machines = {
        file: [_machine(folder, file, shared, build) for build in builds(target)]
        for file in {*shared.homes.values()}
    }
    outcomes: dict[str, Outcome] = {}
    for symbol, file in shared.homes.items():
        found, name = _outcome(shared, machines[file], symbol), layer.function(symbol)
        if holding := shared.holdings.get(symbol):
            outcomes.setdefault(name, frozenset([UNPROVED_HELPER] * bool(holding.suffix)))
        if not isinstance(before := outcomes.get(name, frozenset()), SourceError):
            outcomes[name] = found if isinstance(found, SourceError) else before | found
    shared.folders[key] = outcomes
    return outcomes
