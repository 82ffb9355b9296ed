"""The formulas of a large field that stay in its vector form, from inputs to results."""

from collections.abc import Iterator
from typing import NamedTuple

from fieldsmith.codegen.calls.kernels import Kernel, KernelSet
from fieldsmith.codegen.calls.planner import plan_calls
from fieldsmith.codegen.calls.program import Call, CallProgram, Constant, Copy, Place, Select, Step
from fieldsmith.library.request import Request
from fieldsmith.representations.graph import MASK, Formula, Graph
from fieldsmith.representations.graph_bodies import entry_types


class VectorBody(NamedTuple):
    program: CallProgram
    sizes: dict[int, int]
    """The coordinates of each entry of the table that is a record."""
    entered: list[Place]
    results: list[Place]


def _kernels(request: Request, product: float, linear: float, in_fp2: float) -> KernelSet:
    cycles = {"add": (linear, 2 * linear), "sub": (linear, 2 * linear)}
    cycles |= {"mul": (product, 3 * in_fp2 + 5 * linear), "sqr": (product, 2 * in_fp2 + 3 * linear)}
    kernels = {
        (operation, degree): Kernel(f"{field}_{operation}", 1, both[degree - 1])
        for operation, both in cycles.items()
        for degree, field in enumerate(("fpv", "fp2v"), 1)
    }
    return KernelSet(request.plan.prime, kernels, request.plan.limbs)


def _read(step: Step) -> Iterator[Place]:
    match step:
        case Constant():
            return
        case Call():
            places = step.operands
        case Copy():
            places = (step.a,)
        case Select():
            places = (step.a, step.b)
    for entry, first in places:
        yield from (Place(entry, first + part) for part in range(step.degree))


def _body(graph: Graph, formula: Formula, kernels: KernelSet) -> VectorBody:
    listed = enumerate(entry_types(formula))
    sizes = {at: graph.records[x].coordinates for at, x in listed if x != MASK}
    program, count = plan_calls(graph, formula, kernels), len(formula.results)
    read = {place for step in program.steps for place in _read(step)}
    places = [Place(entry, at) for entry, size in sizes.items() for at in range(size)]
    results = [each for each in places if each.entry in range(count)]
    return VectorBody(program, sizes, [x for x in places[len(results) :] if x in read], results)


def vector_bodies(request: Request) -> dict[str, VectorBody]:
    """Return those that repay the conversions, by a model in cycles.

    A product on limbs pays for a conversion each way, and those of Fp2 are scalar code.
    """
    if not (request.formulas and request.has_large_product):
        return {}
    graph, limbs = request.formulas, request.plan.limbs
    product, enter, leave = limbs**2 * 2 / 3, 1.5 * limbs, 7 * limbs
    in_form = _kernels(request, product, limbs, product)
    on_limbs = _kernels(request, product + 4 * limbs, 3 * limbs, 2 * limbs**2)
    found = {}
    for name, formula in graph.formulas.items():
        body = _body(graph, formula, in_form)
        conversions = enter * len(body.entered) + leave * len(body.results)
        if body.program.cycles + conversions < plan_calls(graph, formula, on_limbs).cycles:
            found[name] = body
    return found
