"""Which functions of a library are proved in C, and the file of each."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from fieldsmith.isa.targets import INSTRUCTION_SETS
from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.packing import Holding, holdings
from fieldsmith.representations.contracts import Contract, contracts
from fieldsmith.representations.lane_contracts import VectorPlan
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.proved_c import KERNELS

_FILES = {"fp_inv": "divsteps", "fp_is_square": "divsteps", "fp_sqrt": "sqrt", "fp2_sqrt": "sqrt"}
_EXTRAS = ("norm", "sgn0", "_be")


def _home(contract: Contract, of_kernels: str | None) -> str | None:
    """Return the stem of the file that a function is proved in, if it is proved."""
    name, operation = contract.name, meanings.operation(contract)
    if name in _FILES:
        return _FILES[name]
    if KERNELS.fullmatch(name):
        return of_kernels
    if operation not in (*meanings.MEANINGS, *meanings.CHOICES):
        return None
    return "extras" if name.endswith(_EXTRAS) else name.partition("_")[0]


@dataclass(frozen=True)
class Layer:
    """What decides the proofs of a library's C."""

    name: str
    plan: Plan
    target: str
    dispatched: frozenset[str] = frozenset()
    """Under --dispatch, the symbols of the assembly."""
    lanes: int = 1
    units: tuple[VectorPlan, ...] = ()

    @cached_property
    def holdings(self) -> dict[str, Holding]:
        found = holdings(self.plan, self.lanes, self.units, bool(self.dispatched))
        return {f"{self.name}_{each.contract.name}{each.suffix}": each for each in found}

    @cached_property
    def homes(self) -> dict[str, str]:
        """The file of each function that is proved in C, by its symbol."""
        is_portable = self.target not in INSTRUCTION_SETS
        of_kernels = "dispatch" if self.dispatched else "kernels" if is_portable else None
        stems = {x: _home(y, of_kernels) for x, y in contracts(self.plan).items()}
        homes = {f"{self.name}_{x}": stem for x, stem in stems.items() if stem}
        homes |= {symbol: each.stem for symbol, each in self.holdings.items()}
        return {symbol: f"{self.name}_{stem}.c" for symbol, stem in homes.items()}

    def function(self, symbol: str) -> str:
        """Return the name in the header that a symbol serves."""
        if holding := self.holdings.get(symbol):
            return holding.contract.name.replace(f"x{holding.lanes}", f"x{self.lanes}")
        return symbol.removeprefix(f"{self.name}_")

    def symbols_of(self, functions: Collection[str]) -> list[str]:
        return [symbol for symbol in self.homes if self.function(symbol) in functions]
