"""What a target tells the passes, and what they work on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fieldsmith.codegen.cost import CpuModel
from fieldsmith.codegen.ir import Block, RegisterClass, Value
from fieldsmith.codegen.recipe import Schedule
from fieldsmith.codegen.routine import Frame, PlacedBlock, Routine
from fieldsmith.isa.code import Line
from fieldsmith.isa.convention import Convention
from fieldsmith.isa.instruction import Instruction

Pass = Callable[["Compilation"], None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary:
    """What a recipe needs, to write its operations."""

    passed: tuple[str, ...]
    """The registers in which it passes pointers to an internal routine."""
    general: RegisterClass
    limbs: RegisterClass
    """The class that holds an element's limbs: the general one, or a vector class."""
    address: Instruction
    """Gives the address of a word in memory."""
    call: Instruction
    """Calls an internal routine, which may overwrite every register of the limbs' class."""
    lookahead: int = 0
    """The scheduler's, unless a routine has a schedule of its own."""
    budgets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Subsets of the limbs' class to which a schedule may confine the allocator, by name."""

    def class_of(self, instruction: Instruction) -> RegisterClass:
        return self.limbs if instruction in self.limbs.instructions else self.general


@dataclass(frozen=True, eq=False, kw_only=True)
class Backend(Vocabulary):
    convention: Convention
    arguments: tuple[str, ...]
    """The registers in which a recipe finds its pointers."""
    frame_base: str
    """The register from which buffers and spills are addressed."""
    enter: Callable[[Frame], list[Line]]
    leave: Callable[[Frame], list[Line]]
    stack: Callable[[Frame], int]
    """The bytes by which a call and `enter` lower the stack pointer."""
    scheduled_for: CpuModel
    costs: Sequence[Callable[[list[PlacedBlock]], float]]
    """Models of one call without its callees. The code should be good by all of them."""
    before_allocation: Sequence[Pass] = ()
    after_allocation: Sequence[Pass] = ()
    after_framing: Sequence[Pass] = ()


@dataclass(eq=False)
class Compilation:
    """A routine on its way through the passes. Allocation turns `blocks` into `code`."""

    backend: Backend
    arguments: list[Value]
    exported: bool
    schedule: Schedule
    blocks: list[Block]
    frame_bytes: int
    buffer_bytes: int
    """The start of the frame, which the recipe reserved. Spills follow."""
    table: tuple[int, ...] = ()
    """Constants that it reads through a pointer of its own."""
    is_short: bool = True
    code: list[PlacedBlock] = field(default_factory=list)
    frame: Frame = field(default_factory=Frame)
    callees: Sequence[Routine] = ()
    """One for each call."""

    @property
    def budget(self) -> tuple[str, ...]:
        return self.backend.budgets.get(self.schedule.registers, self.backend.limbs.registers)

    def rewrite(self, change: Callable[[list[Line]], list[Line]]) -> None:
        for block in self.code:
            block.lines = change(block.lines)
