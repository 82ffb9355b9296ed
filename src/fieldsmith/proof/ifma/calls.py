"""Kernels that other kernels call, by their contracts. Each result is a polynomial modulo p."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from fieldsmith.proof.execute import Execution
from fieldsmith.proof.ifma.forms import Atom, Monomial, monomial
from fieldsmith.proof.ifma.integers import Integer, element
from fieldsmith.proof.ifma.vectors import Integers
from fieldsmith.proof.memory import Pointer, span
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.proof.vector_kernels import PRODUCTS, SUMS, rows
from fieldsmith.representations.contracts import Contract, Parameter
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.lane_contracts import operation_of

Polynomial = dict[Monomial, int]


def pieces(plan: IfmaPlan, degree: int, part: int) -> Sequence[tuple[int, int, int]]:
    """Return the terms of a product's coordinate: each a factor and two coordinates."""
    real, imaginary = ((1, 0, 0), (plan.prime.non_residue, 1, 1)), ((1, 0, 1), (1, 1, 0))
    return (real, imaginary)[part] if degree == 2 else real[:1]


class Calls:
    """Of one run, with registers of `width` lanes. It knows a coordinate by its very limbs."""

    def __init__(self, plan: IfmaPlan, domain: Integers, width: int) -> None:
        self._plan, self._domain, self._width = plan, domain, width
        self._known: dict[tuple[Integer, ...], tuple[Atom, Polynomial]] = {}

    @staticmethod
    def can_use(contract: Contract) -> bool:
        return "complex" not in contract.name and operation_of(contract) in (*SUMS, *PRODUCTS)

    def know(self, whole: Atom, limbs: Sequence[Integer], value: Polynomial | None = None) -> None:
        self._known[(*limbs,)] = whole, {monomial(whole): 1} if value is None else value

    def value(self, limbs: Sequence[Integer]) -> Polynomial | None:
        return self._known.get((*limbs,), (None, None))[1]

    def _places(self, start: Pointer, each: Parameter, lane: int) -> list[list[Pointer]]:
        places, n = [start.moved(x + 8 * lane) for x in rows(self._plan, each)], self._plan.limbs
        return [places[at : at + n] for at in range(0, len(places), n)]

    def _read(self, run: Execution, places: list[Pointer], each: Parameter) -> Polynomial:
        vectors = (run.load_vector(at, self._width, self._domain) for at in places)
        found = self._known.get(tuple(self._domain.lanes(vector)[0] for vector in vectors))
        if not found or found[0].most >= self._plan.bound_at(each.bound):
            raise RefusalError(CALLS, f"{each.name} of this call is not shown to be in its range")
        return found[1]

    def _formula(self, operation: str, inputs: list[list[Polynomial]], part: int) -> Polynomial:
        plan, total = self._plan, defaultdict[Monomial, int](int)
        for sign, operand in zip(SUMS.get(operation, ()), inputs, strict=False):
            for each, k in operand[part].items():
                total[each] += sign * k
        terms = product(PRODUCTS.get(operation, ()), pieces(plan, len(inputs[0]), part))
        inverse = pow(plan.radix, -1, plan.p)
        for (sign, a, b), (factor, i, j) in terms:
            for (x, k), (y, m) in product(inputs[a - 1][i].items(), inputs[b - 1][j].items()):
                if len(x + y) > 2:
                    raise RefusalError(CALLS, "this multiplies what is a product already")
                total[monomial(*x, *y)] += sign * factor * inverse * k * m
        return {each: k % plan.p for each, k in total.items() if k % plan.p}

    def apply(self, contract: Contract, run: Execution, arguments: list[Pointer]) -> None:
        plan, (output, *inputs), (result, *starts) = self._plan, contract.parameters, arguments
        size = rows(plan, output)[-1] + 8 * plan.lanes
        for each, start in zip(inputs, starts, strict=True):
            low, high = span(start, size, result.region)
            if start != result and max(low, result.offset) < min(high, result.offset + size):
                raise RefusalError(CALLS, f"the result of {contract.name} overlaps {each.name}")
        for lane in range(0, plan.lanes, self._width):
            values = [
                [self._read(run, places, each) for places in self._places(start, each, lane)]
                for each, start in zip(inputs, starts, strict=True)
            ]
            for part, places in enumerate(self._places(result, output, lane)):
                whole, limbs = element(plan.bound_at(output.bound), plan.limbs)
                self.know(whole, limbs, self._formula(operation_of(contract), values, part))
                for place, limb in zip(places, limbs, strict=True):
                    run.store_vector(place, self._width, self._domain, (limb,))
