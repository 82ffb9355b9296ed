"""What the proofs of lane kernels share: the formulas, and where an operand's vectors lie."""

from collections.abc import Iterable, Mapping
from typing import Any

from fieldsmith.isa.instruction import Control
from fieldsmith.proof.execute import Execution
from fieldsmith.proof.kernel import Function
from fieldsmith.proof.memory import Pointer, Region, Vector, VectorDomain
from fieldsmith.proof.program import IN_BOUNDS, RefusalError
from fieldsmith.representations.contracts import Kind, Parameter
from fieldsmith.representations.lane_contracts import VectorPlan

EQUATION = "The result satisfies its equation."

PRODUCTS = {
    "mul": ((1, 1, 2),),
    "sqr": ((1, 1, 1),),
    "sum_of_products": ((1, 1, 2), (1, 3, 4)),
    "difference_of_products": ((1, 1, 2), (-1, 3, 4)),
}
"""Each is a sign and two arguments."""
SUMS = {"add": (1, 1), "sub": (1, -1), "add_lazy": (1, 1), "sub_lazy": (1, -1), "carry": (1,)}
"""Each has the signs of its arguments."""
_PATTERN_ROWS = 4


def register_lanes(function: Function, plan: VectorPlan) -> int:
    """The first vector that it reads gives the width. A value of another width is refused."""
    program, labels = function.program, [function.label]
    for label in labels:
        for index in range(program.labels[label], len(program.lines)):
            line = program.lines[index]
            if sizes := [each.size for each in line.instruction.reads if each.size]:
                return min(sizes[0] // 8, plan.lanes)
            if line.instruction.control is Control.RETURN:
                break
            labels += [line.target] * (line.target in program.labels and line.target not in labels)
    return plan.lanes


def rows(plan: VectorPlan, parameter: Parameter) -> list[int]:
    """Return the offset of each limb's lanes, re before im, or of each list in a pattern."""
    size = 8 * plan.lanes
    if parameter.kind is Kind.PATTERN:
        return [size * i for i in range(_PATTERN_ROWS)]
    parts = range(parameter.degree)
    return [part * plan.im_offset + size * i for part in parts for i in range(plan.limbs)]


class Operands:
    """The operands of a kernel whose registers hold `width` lanes."""

    def __init__(self, plan: VectorPlan, domain: VectorDomain, width: int) -> None:
        if plan.im_offset < 8 * plan.lanes * plan.limbs or plan.im_offset % 8:
            raise RefusalError(IN_BOUNDS, "the manifest's stride leaves no room for a coordinate")
        self._plan, self._domain, self._width = plan, domain, width

    def region(self, parameter: Parameter, values: Mapping[int, Any], *, writable: bool) -> Region:
        """Return an operand with these vectors at their offsets. The rest may hold anything."""
        size = rows(self._plan, parameter)[-1] + 8 * self._plan.lanes
        region = Region(parameter.name, size, writable, alignment=8)
        for start, value in values.items():
            vector = Vector(self._domain, value, self._width, start)
            region.cells |= dict.fromkeys(range(start, start + 8 * self._width, 8), vector)
        return region

    def result(self, execution: Execution, region: Region, offsets: Iterable[int]) -> list[Any]:
        """Return vectors that a run has left. What lies between re and im may be other lanes."""
        plan = self._plan
        if any(at in region.cells for at in range(8 * plan.lanes * plan.limbs, plan.im_offset, 8)):
            raise RefusalError(IN_BOUNDS, f"it writes between the coordinates of {region.name}")
        places = (Pointer(region, offset) for offset in offsets)
        return [execution.memory.load_vector(at, self._width, self._domain) for at in places]
