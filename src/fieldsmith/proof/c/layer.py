"""Proves each function of the scalar API that is in C, in each build."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from fieldsmith.isa.targets import INSTRUCTION_SETS
from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.builds import Build, builds
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.elements import ElementPath
from fieldsmith.proof.c.goals import Function, Goal, PathEnd, ZeroTest, layouts
from fieldsmith.proof.c.inversion import Inversion
from fieldsmith.proof.c.legendre import Legendre
from fieldsmith.proof.c.machine import Machine
from fieldsmith.proof.c.portable import SumOfProducts, portable_contracts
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
_GOALS |= dict.fromkeys(
    ("fp_sum_of_products", "fp_difference_of_products", "fp2_mul"), SumOfProducts
)
_FILES = {"fp_inv": "divsteps", "fp_is_square": "divsteps", "fp_sqrt": "sqrt", "fp2_sqrt": "sqrt"}
_EXTRAS = ("norm", "sgn0", "_be")
_ILL_FORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What C may raise that no compiler would take, or that is nested too deeply."""

Outcome = frozenset[str] | SourceError
"""The functions whose contracts a proof rests on, or why there is no proof."""


class _Shared(NamedTuple):
    """By all the proofs of a library."""

    plan: Plan
    contracts: dict[str, Contract]
    callees: dict[str, Contract]
    """Those that a caller's proof can use. Both are by symbol."""
    homes: dict[str, str]
    """The file that defines each function that is to be proved, by symbol."""
    done: dict[object, frozenset[str]]
    folders: dict[object, dict[str, Outcome]]
    """What has been found in this process: by a function's text, and by a folder's."""


class _Context:
    def __init__(self, shared: _Shared, machine: Machine, file: str, symbol: str) -> None:
        self._shared, self._machine, self._file, self.symbol = shared, machine, file, symbol
        self.plan, self._used, self._lemmas = shared.plan, set[str](), set[object]()
        unit = machine.unit
        # A function that the file has only for itself is followed, whatever its name. So are its
        # own lazy sums, of which the portable kernels need the exact value.
        self._callees = {
            name: contract
            for name, contract in shared.callees.items()
            if name in unit.named and name not in unit.static
            if not (
                self.plan.has_lazy_room and name.endswith("_lazy") and unit.named[name].is_function
            )
        }

    def follow(self, path: ElementPath, arguments: list[Any]) -> Any:
        return self._machine.follow(self.symbol, path, arguments)

    def contract(self, name: str, signature: Signature) -> Contract | None:
        if (contract := self._callees.get(name)) and contract.name not in self._used:
            if signature != meanings.signature_of(self.plan, contract):
                raise RefusalError(CALLS, f"{name} is declared with another type")
            self._used.add(contract.name)
        return contract

    def is_named(self, name: str, private: str) -> bool:
        return name in (private, f"{self._file.removesuffix('.c')}_c_{private}")

    def lemma(
        self, name: str, signature: Signature, goal: Callable[..., Goal] | None, size: int = 0
    ) -> None:
        if (name, size) in self._lemmas:
            return
        if self._machine.signature(name) != signature:
            raise RefusalError(CALLS, f"{name} has another type than the prover knows")
        found: Outcome = frozenset([UNPROVED_HELPER])
        if goal:
            inner = _Context(self._shared, self._machine, self._file, name)
            found = inner.outcome(partial(inner.explore, goal), size)
        if isinstance(found, SourceError):
            raise found
        self._used |= found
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

    def prove_function(self, contract: Contract) -> None:
        if self._machine.signature(self.symbol) != meanings.signature_of(self.plan, contract):
            raise RefusalError(READABLE, "it has another type than its contract")
        goal = _GOALS.get(contract.name, Function)
        for index, layout in enumerate(layouts(contract)):
            is_late = self.explore(partial(goal, contract, layout))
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
            return SourceError(refusal.claim, refusal.detail, unit.named[self.symbol].places[0])
        except _ILL_FORMED as error:
            detail = f"the prover cannot make sense of it ({type(error).__name__})"
            return SourceError(READABLE, detail, unit.named[self.symbol].places[0])
        return done[key]


def _home(contract: Contract, is_portable: bool) -> str | None:
    """Return the stem of the file that a function is proved in, if it is proved."""
    name, operation = contract.name, meanings.operation(contract)
    if name in _FILES:
        return _FILES[name]
    if KERNELS.fullmatch(name):
        return "kernels" if is_portable else None
    if operation not in (*meanings.MEANINGS, *meanings.CHOICES):
        return None
    return "extras" if name.endswith(_EXTRAS) else name.partition("_")[0]


def _require_no_rival(unit: Unit, file: str, shared: _Shared) -> None:
    for symbol, home in shared.homes.items():
        found = unit.named.get(symbol)
        if found and found.is_function and home != file and symbol not in unit.static:
            raise SourceError(READABLE, f"{symbol} belongs in {home}", found.places[0])


def _machine(folder: Path, file: str, shared: _Shared, build: Build) -> Machine | SourceError:
    try:
        unit = Unit(preprocessed(folder, file, build.macros))
        _require_no_rival(unit, file, shared)
    except SourceError as refusal:
        return refusal
    except _ILL_FORMED:
        return SourceError(READABLE, "the prover cannot make sense of it", Place(file, 0))
    return Machine(unit, build.pointer_bits)


def _outcome(shared: _Shared, machines: list[Machine | SourceError], symbol: str) -> Outcome:
    used, file = frozenset[str](), shared.homes[symbol]
    for machine in machines:
        if isinstance(machine, SourceError):
            return machine
        if symbol not in machine.unit.named or symbol in machine.unit.static:
            return SourceError(READABLE, "it is not defined", Place(file, 0))
        context = _Context(shared, machine, file, symbol)
        found = context.outcome(partial(context.prove_function, shared.contracts[symbol]))
        if isinstance(found, SourceError):
            return found
        used |= found
    return used


def homes(name: str, plan: Plan, target: str) -> dict[str, str]:
    """Return the file of each function that is proved in C, by its symbol."""
    stems = {x: _home(y, target not in INSTRUCTION_SETS) for x, y in contracts(plan).items()}
    return {f"{name}_{function}": f"{name}_{stem}.c" for function, stem in stems.items() if stem}


@lru_cache(32)
def _shared(name: str, plan: Plan, target: str) -> _Shared:
    is_portable = target not in INSTRUCTION_SETS
    listed = portable_contracts(plan) if is_portable else contracts(plan)
    every = {f"{name}_{function}": contract for function, contract in listed.items()}
    known = (*meanings.MEANINGS, *meanings.CHOICES)
    callees = {symbol: x for symbol, x in every.items() if meanings.operation(x) in known}
    return _Shared(plan, every, callees, homes(name, plan, target), {}, {})


def prove_layer(folder: Path, name: str, plan: Plan, target: str) -> dict[str, Outcome]:
    """Return the outcome of each function that has a proof, over all builds."""
    shared = _shared(name, plan, target)
    sources = sorted(x for x in folder.iterdir() if x.suffix in (".c", ".h") and x.is_file())
    key = tuple((each.name, sha256(each.read_bytes()).digest()) for each in sources)
    if key in shared.folders:
        return shared.folders[key]
    machines = {
        file: [_machine(folder, file, shared, build) for build in builds(target)]
        for file in {*shared.homes.values()}
    }
    shared.folders[key] = {
        shared.contracts[symbol].name: _outcome(shared, machines[file], symbol)
        for symbol, file in shared.homes.items()
    }
    return shared.folders[key]
