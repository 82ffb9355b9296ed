"""What each IFMA kernel must compute, from its name and the prime alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from fieldsmith.isa.x86_64.ifma import FACTOR_BITS, INTEGERS
from fieldsmith.proof.execute import Callee, Execution
from fieldsmith.proof.ifma.calls import Calls, pieces
from fieldsmith.proof.ifma.forms import Atom, Monomial, is_congruent, monomial
from fieldsmith.proof.ifma.integers import Integer, element, is_within, total_of
from fieldsmith.proof.ifma.vectors import Indices, Integers, Lanes
from fieldsmith.proof.kernel import Aliasing, Function
from fieldsmith.proof.memory import Region
from fieldsmith.proof.program import RefusalError
from fieldsmith.proof.vector_kernels import EQUATION, PRODUCTS, SUMS, Operands, register_lanes, rows
from fieldsmith.proof.words.symbolic import Symbols
from fieldsmith.representations.contracts import Contract, Kind, Parameter
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.lane_contracts import kernel_contracts, operation_of
from fieldsmith.representations.plan import Plan

RANGE = "Every limb of the result is below 2^52, and their sum is in its range."

_SIGNS = {-1: 0xBFF << 52, 0: 0, 1: 0x3FF << 52}
"""A pattern holds its signs as doubles."""


class _Proof:
    """Of one function under one aliasing, with registers of `width` lanes, and any two signs.

    A register's lanes are followed as one, or as an even and an odd one where they hold pairs.
    """

    def __init__(
        self, plan: IfmaPlan, contract: Contract, width: int, signs: Sequence[int]
    ) -> None:
        self.plan, self.contract, self.width, self.signs = plan, contract, width, signs
        self.operation, self.has_pairs = operation_of(contract), "complex" in contract.name
        self.domain = Integers(1 + self.has_pairs, self._gathered)
        self._inputs: dict[tuple[int, int, int, int], tuple[Atom, list[Integer]]] = {}
        self._operands = Operands(plan, self.domain, width)
        self._origins: list[tuple[Lanes, int, int, int]] = []
        self._objects: list[int] = []
        self._calls = Calls(plan, self.domain, width)

    def _input(
        self, argument: int, part: int, lane: int, route: int = 0
    ) -> tuple[Atom, list[Integer]]:
        """Return a coordinate and its limbs: in a lane, or in the one that a pattern names."""
        key = (self._objects[argument], part, lane, route)
        if key not in self._inputs:
            bound = self.plan.bound_at(self.contract.parameters[key[0]].bound)
            self._inputs[key] = element(bound, self.plan.limbs)
            self._calls.know(*self._inputs[key])
        return self._inputs[key]

    def _gathered(self, indices: Indices, register: Lanes) -> Integer | None:
        """The register must be a mere copy of an input's.

        One that only equals it under these signs may not do so in a lane that has other signs.
        """
        for loaded, argument, part, index in self._origins:
            if loaded is register:
                return self._input(argument, part, 0, indices.argument)[1][index]
        return None

    def _places(self, parameter: Parameter) -> Iterator[tuple[int, int, list[int]]]:
        """Yield each coordinate, the first lane of each register, and where those limbs are."""
        n, offsets = self.plan.limbs, rows(self.plan, parameter)
        for part, lane in product(range(parameter.degree), range(0, self.plan.lanes, self.width)):
            yield part, lane, [at + 8 * lane for at in offsets[part * n : (part + 1) * n]]

    def _region(self, argument: int, *, writable: bool) -> Region:
        parameter = self.contract.parameters[argument]
        values: dict[int, Lanes | Indices] = {}
        if parameter.kind is Kind.PATTERN:
            for i, sign in enumerate(self.signs):
                values |= {64 * i: Indices(1 + i), 64 * i + 32: self.domain.splat(_SIGNS[sign])}
        elif parameter.read:
            for part, lane, offsets in self._places(parameter):
                followed = (
                    self._input(argument, part, lane + k)[1] for k in range(self.domain.count)
                )
                registers = list(zip(*followed, strict=True))
                values |= zip(offsets, registers, strict=True)
                self._origins += ((x, argument, part, i) for i, x in enumerate(registers))
        return self._operands.region(parameter, values, writable=writable)

    def _callee(self, function: Function, label: str) -> Callee | None:
        """A kernel that mixes lanes, or is called by one that does, is followed."""
        proved = function.callee(label) if Calls.can_use(self.contract) else None
        if not (proved and Calls.can_use(proved.contract)):
            return None
        apply, count = partial(self._calls.apply, proved.contract), len(proved.contract.parameters)
        return Callee(function.convention, count, apply, proved.vectors_written)

    def run(self, function: Function, aliasing: Aliasing) -> Execution:
        last = {first: index for index, first in enumerate(aliasing)}
        self._objects = [last[first] for first in aliasing]
        regions = {first: self._region(index, writable=first == 0) for first, index in last.items()}
        arguments = [regions[first] for first in aliasing]
        domains, callees = {INTEGERS: self.domain}, partial(self._callee, function)
        execution = Execution(
            function.program, function.convention, Symbols(64), arguments, domains, callees
        )
        execution.run(function.label)
        for part, lane, offsets in self._places(self.contract.parameters[0]):
            vectors = self._operands.result(execution, regions[0], offsets)
            for k, limbs in enumerate(zip(*map(self.domain.lanes, vectors), strict=True)):
                self._require(limbs, part, lane + k)
        return execution

    def _require(self, limbs: Sequence[Integer], part: int, lane: int) -> None:
        where = f"{('re', 'im')[part]}, in lane {lane}"
        total = total_of(limbs)
        wanted: dict[Monomial, int] = defaultdict(int)
        for k, each in self._formula(part, lane):
            wanted[each] += k
        if (value := self._calls.value(limbs)) is not None:
            differences = (value.get(x, 0) - wanted.get(x, 0) for x in {*value, *wanted})
            is_right = not any(each % self.plan.p for each in differences)
        else:
            is_right = is_congruent(total.terms, wanted, self.plan.p)
        if not is_right:
            detail = f"{where}, differs from its formula, or a factor may exceed 52 bits"
            raise RefusalError(EQUATION, detail)
        for index, limb in enumerate(limbs):
            if not is_within(limb, 0, (1 << FACTOR_BITS) - 1):
                raise RefusalError(RANGE, f"limb {index} of {where}, may not be")
        total.tighten()
        if total.most >= (bound := self.plan.bound_at(self.contract.parameters[0].bound)):
            raise RefusalError(RANGE, f"{where}, may reach {bound // self.plan.p}p")

    def _formula(self, part: int, lane: int) -> Iterator[tuple[int, Monomial]]:
        plan, operation = self.plan, self.operation
        if operation in PRODUCTS:
            yield from self._products(part, lane)
        elif operation in ("rescale_in", "rescale_out"):
            shift = plan.radix_shift if operation == "rescale_in" else -plan.radix_shift
            yield pow(2, shift, plan.p), monomial(self._input(1, part, lane)[0])
        else:
            for argument, sign in enumerate(SUMS.get(operation, self.signs), 1):
                route = argument if operation == "mix" else 0
                yield sign, monomial(self._input(argument, part, lane, route)[0])

    def _products(self, part: int, lane: int) -> Iterator[tuple[int, Monomial]]:
        plan = self.plan

        def coordinate(argument: int, index: int) -> Atom:
            place = (0, lane & ~1 | index) if self.has_pairs else (index, lane)
            return self._input(argument, *place)[0]

        degree = 2 if self.has_pairs else self.contract.parameters[0].degree
        terms = pieces(plan, degree, lane % 2 if self.has_pairs else part)
        inverse = pow(plan.radix, -1, plan.p)
        for (sign, a, b), (factor, i, j) in product(PRODUCTS[self.operation], terms):
            yield sign * factor * inverse, monomial(coordinate(a, i), coordinate(b, j))


class IfmaClaims:
    def __init__(self, field: Plan, plan: IfmaPlan) -> None:
        self.plan = plan
        self.contracts = kernel_contracts(field, plan)

    def prove(self, function: Function, aliasing: Aliasing) -> Execution:
        """No instruction lets one lane's sign reach another, so `mix` has nine cases."""
        width = register_lanes(function, self.plan)
        cases = product(_SIGNS, repeat=2) if operation_of(function.contract) == "mix" else [()]
        executions = [
            _Proof(self.plan, function.contract, width, signs).run(function, aliasing)
            for signs in cases
        ]
        executions[0].steps = sum(each.steps for each in executions)
        return executions[0]
