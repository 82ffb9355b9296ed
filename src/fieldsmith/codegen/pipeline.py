"""The one list of passes, which takes every routine of every target from its IR to its code."""

from fieldsmith.codegen.allocate import allocate_registers
from fieldsmith.codegen.backend import Backend, Compilation, Pass
from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import without_dead_code
from fieldsmith.codegen.recipe import Schedule
from fieldsmith.codegen.routine import Frame, Routine
from fieldsmith.codegen.schedule import schedule

_SHORT_ROUTINE = 160
"""Operations. Up to here, saving a register is a noticeable part of a routine's time."""


def passes(backend: Backend) -> tuple[Pass, ...]:
    return (
        remove_dead_code,
        schedule_blocks,
        *backend.before_allocation,
        allocate_registers,
        *backend.after_allocation,
        add_frame,
        *backend.after_framing,
    )


def remove_dead_code(c: Compilation) -> None:
    c.blocks = without_dead_code(c.blocks)
    c.is_short = sum(len(block.ops) for block in c.blocks) <= _SHORT_ROUTINE


def schedule_blocks(c: Compilation) -> None:
    limbs = c.backend.limbs
    room = len(limbs.registers) - sum(each.kind is limbs for each in c.arguments)
    c.blocks = [schedule(block, c.backend.scheduled_for, room, c.schedule) for block in c.blocks]


def add_frame(c: Compilation) -> None:
    """Save what the caller keeps and the code overwrites. A callee may overwrite any register."""
    convention, general = c.backend.convention, c.backend.general.registers
    written = {place for block in c.code for line in block.lines for place in line.outputs}
    kept = dict.fromkeys((*convention.callee_saved * c.exported, convention.link_register))
    saved = (name for name in kept if name in general and (c.callees or name in written))
    c.frame = Frame(tuple(saved), c.frame_bytes, c.exported, not c.callees, c.is_short)
    c.code[0].lines[:0] = c.backend.enter(c.frame)
    c.code[-1].lines += c.backend.leave(c.frame)


def compile_routine(builder: Builder, recipe: str, order: Schedule, *, exported: bool) -> Routine:
    backend, size, callees = builder.backend, builder.frame_bytes, builder.callees
    assert isinstance(backend, Backend)
    c = Compilation(
        backend, builder.arguments, exported, order, builder.blocks, size, size, callees=callees
    )
    for each in passes(backend):
        each(c)
    costs = tuple(
        cost(c.code) + sum(callee.costs[i] for callee in callees)
        for i, cost in enumerate(backend.costs)
    )
    distinct = tuple(dict.fromkeys(callees))
    stack = backend.stack(c.frame) + max((callee.stack for callee in callees), default=0)
    return Routine(builder.label, recipe, c.code, c.frame, distinct, costs, stack, order)
