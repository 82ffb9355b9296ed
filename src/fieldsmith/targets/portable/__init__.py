"""The kernels in portable C, from the recipes that the assembly uses."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from fieldsmith.codegen.backend import Vocabulary
from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import Mem, RegisterClass, without_dead_code
from fieldsmith.codegen.recipe import Recipe, Schedule
from fieldsmith.codegen.routine import Frame, Routine
from fieldsmith.codegen.selection import Candidate, Selection
from fieldsmith.codegen.strategies import columns
from fieldsmith.codegen.strategies.forms import Form
from fieldsmith.codegen.strategies.kernels import LINEAR_KERNELS, ScalarKernels
from fieldsmith.codegen.strategies.operations import LINEAR
from fieldsmith.codegen.strategies.subroutines import Leaves, Subroutines
from fieldsmith.garbage import without_cycle_collection
from fieldsmith.representations.contracts import Kind, Parameter, contracts
from fieldsmith.representations.graph_bodies import widened_contracts
from fieldsmith.representations.plan import Plan
from fieldsmith.targets.portable.primitives import PortablePrimitives
from fieldsmith.targets.portable.text import Speller
from fieldsmith.targets.portable.variables import (
    ADDRESS,
    CALL,
    MOVE,
    STORE,
    Body,
    Item,
    in_fours,
    with_early_stores,
)

# Beyond the first, code that is written out in full takes seconds to compile, and outgrows the
# instruction cache. Beyond the second, so do its carry chains.
_STRAIGHT_LIMBS, _UNROLLED_LIMBS = {64: 13, 32: 16}, 32
_OWN_COLUMNS = {
    "fp_sum_of_products": 6,
    "fp_difference_of_products": 6,
    "fp2_mul": 6,
    "fp2_sqr": 12,
}
"""In a field of more limbs, the long kernels call one product and one reduction."""


class Function(NamedTuple):
    name: str
    """A kernel's is without the library's prefix."""
    parameters: str
    """Empty for a kernel, whose prototype the header has."""
    lines: list[str]


class PortableKernels(NamedTuple):
    functions: list[Function]
    """Each stands after those that it calls."""
    constants: list[int]


def _item(plan: Plan, builder: Builder, parameters: Sequence[Parameter], place: Mem) -> Item:
    index = place.offset // (plan.word_bits // 8)
    if place.base is None:
        return Item("frame", index)
    argument = builder.arguments.index(place.base)
    if not parameters:
        return Item("rab"[argument], index)
    each = parameters[argument]
    if each.degree == 1 or each.kind is Kind.WIDE:
        return Item(f"{each.name}->limbs", index)
    part, index = divmod(index, plan.limbs)
    return Item(f"{each.name}->{('re', 'im')[part]}.limbs", index)


class _Selection(Selection):
    """Each function has one candidate, and is spelled as soon as it is chosen."""

    def __init__(self, plan: Plan) -> None:
        super().__init__("", Recipe((("fp2", "three-products"),)))
        self._plan, self.speller, self.functions = plan, Speller(), list[Function]()

    def _compiled(self, name: str, candidate: Candidate, exported: bool) -> Routine:
        plan, builder = self._plan, candidate.write(name)
        parameters = contracts(plan)[name].parameters if exported else ()
        ops = [op for block in without_dead_code(builder.blocks) for op in block.ops]
        ops = with_early_stores(ops, is_linear=name in LINEAR_KERNELS)
        ops = in_fours(ops) if plan.word_bits == 32 else ops
        has_loops = plan.limbs > _UNROLLED_LIMBS
        body = Body(ops, partial(_item, plan, builder, parameters), has_arrays=has_loops)
        lines = [*self.speller.lines(body.statements, has_loops=has_loops)]
        sizes = body.sizes | {"frame": builder.frame_bytes // (plan.word_bits // 8)}
        declared = [
            x + f"[{size}]" * bool(size) for x, size in sizes.items() if size or x != "frame"
        ]
        lines[:0] = textwrap.wrap(f"limb {', '.join(declared)};", 92, subsequent_indent="    ")
        if any("k[" in line for line in lines):
            lines.insert(0, "const limb *k = from_memory(CONSTANTS);")
        pointers = ("limb *r", "const limb *a", "const limb *b")[: len(builder.arguments)]
        self.functions.append(Function(name, "" if exported else ", ".join(pointers), lines))
        return Routine(name, candidate.recipe, [], Frame(), (), (0,), 0, Schedule())


class _Kernels(ScalarKernels):
    def forms_for(self, name: str) -> Sequence[Form]:
        plan = self.plan
        form = columns.column_form(shifted=bool(plan.shifted_reducer))
        leaves = Leaves(
            lambda _: {"columns": columns.product},
            ("columns", columns.partial_reduction),
            {form.name: form.reduce},
            can_loop=False,
        )
        routines = Subroutines(plan, self.selection, leaves)
        if plan.limbs > _STRAIGHT_LIMBS[plan.word_bits]:
            return [routines.blocked_form(always_loop=False)]
        if plan.limbs > _OWN_COLUMNS.get(name, plan.limbs):
            return [routines.small_form(("columns", form.name), form)]
        return [form]


@lru_cache(16)
def portable_kernels(plan: Plan) -> PortableKernels:
    limbs = RegisterClass(plan.word_bits // 8, (), MOVE, MOVE, STORE, lambda _: MOVE)
    words = Vocabulary(
        passed=("r", "a", "b"), general=limbs, limbs=limbs, address=ADDRESS, call=CALL
    )
    selection, linear = _Selection(plan), {x: {"mask": y["mask"]} for x, y in LINEAR.items()}
    kernels = _Kernels(plan, selection, words, PortablePrimitives, linear)
    # The check of an emulated protocol has them stand in for those that its bodies call.
    kernels.contracts |= widened_contracts(plan)
    with without_cycle_collection():
        selection.kernels(kernels)
    return PortableKernels(selection.functions, selection.speller.constants)
