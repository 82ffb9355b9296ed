"""From call programs to routines. A body only points and calls, so it needs no allocator.

Copies, selections and constants are internal routines, which all the bodies of a file share.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Protocol, runtime_checkable

from fieldsmith.codegen.calls.program import Call, CallProgram, Constant, Copy, Place, Select, Step
from fieldsmith.codegen.recipe import Schedule
from fieldsmith.codegen.routine import Frame, PlacedBlock, Routine
from fieldsmith.errors import InputError
from fieldsmith.isa.code import Line

MOST_FRAME_BYTES = 1 << 19


class Pointer(NamedTuple):
    entry: int | None
    """In the table of pointers. None is the first of the body's temporaries."""
    offset: int


class Invocation(NamedTuple):
    label: str
    arguments: Sequence[Pointer]


@dataclass(frozen=True)
class Caller(ABC):
    """A target's instructions for bodies, on one representation.

    The routines find a result, their operands and then any mask where a kernel finds its arguments.
    """

    coordinate_bytes: int
    """From one coordinate to the next."""
    entry_cycles: ClassVar[float] = 8
    """What the table and a body's own frame cost, beside a plain function's."""
    runs_ahead: ClassVar[bool] = False
    """Whether the processor starts on a kernel before the one before it has finished."""

    @abstractmethod
    def body(self, calls: Sequence[Invocation], size: int) -> tuple[list[Line], int]:
        """Return a body with so many bytes of temporaries, and the stack that it takes itself."""

    @abstractmethod
    def copy(self, degree: int) -> Iterator[Line]: ...

    @abstractmethod
    def select(self, degree: int) -> Iterator[Line]: ...

    @abstractmethod
    def constant(self, element: int) -> Iterator[Line]: ...


@runtime_checkable
class Swaps(Protocol):
    """A caller for which one routine is cheaper than two selections with exchanged operands."""

    def swap(self, degree: int) -> Iterator[Line]:
        """The arguments are both results, both operands and the mask."""


class _Swap(NamedTuple):
    first: Select
    second: Select


def _routine(label: str, recipe: str, lines: list[Line], frame: Frame, stack: int) -> Routine:
    return Routine(label, recipe, [PlacedBlock(lines)], frame, (), (), stack, Schedule())


@dataclass
class Bodies:
    caller: Caller
    kernel: Callable[[str], Routine]
    prefix: str
    """Of the internal routines' labels."""
    _internal: dict[tuple[str, int], Routine] = field(default_factory=dict)

    def body(self, label: str, formula: str, program: CallProgram) -> Routine:
        size = program.frame * self.caller.coordinate_bytes
        if size > MOST_FRAME_BYTES:
            raise InputError(
                f"the formula {formula} keeps {program.frame} elements of Fp at once, which take "
                f"{size >> 10} KiB of stack, and the limit is {MOST_FRAME_BYTES >> 10} KiB",
                "split it into smaller formulas, or use each value sooner after it is made",
            )
        steps = _with_swaps(program.steps) if isinstance(self.caller, Swaps) else program.steps
        return replace(self.routine(label, steps, size, self.caller.body), is_body=True)

    def routine(
        self,
        label: str,
        steps: Sequence[Step | _Swap],
        size: int,
        write: Callable[[Sequence[Invocation], int], tuple[list[Line], int]],
    ) -> Routine:
        """`write` is the caller's `body`, or its like."""
        callees, calls = list[Routine](), list[Invocation]()
        for callee, places in map(self._called, steps):
            callees.append(callee)
            calls.append(Invocation(callee.label, [*map(self._pointer, places)]))
        lines, stack = write(calls, size)
        frame = Frame(size=size, exported=True, is_leaf=False, is_short=False)
        routine = _routine(label, "calls", lines, frame, stack + max(x.stack for x in callees))
        costs = tuple(map(sum, zip(*(each.costs for each in callees), strict=False)))
        return replace(routine, callees=tuple(dict.fromkeys(callees)), costs=costs)

    def _pointer(self, place: Place) -> Pointer:
        return Pointer(place.entry, place.coordinate * self.caller.coordinate_bytes)

    def _called(self, step: Step | _Swap) -> tuple[Routine, tuple[Place, ...]]:
        caller = self.caller
        match step:
            case Call():
                return self.kernel(step.kernel), (step.result, *step.operands)
            case Copy():
                return self._shared(caller.copy, step.degree), (step.result, step.a)
            case Constant():
                return self._shared(caller.constant, step.value), (step.result,)
            case Select():
                places = step.result, step.a, step.b, Place(step.mask, 0)
                return self._shared(caller.select, step.degree), places
            case _Swap(first, second):
                assert isinstance(caller, Swaps)
                both = first.result, second.result, first.a, first.b, Place(first.mask, 0)
                return self._shared(caller.swap, first.degree), both

    def _shared(self, write: Callable[[int], Iterator[Line]], which: int) -> Routine:
        kind = write.__name__
        if (kind, which) not in self._internal:
            label = f"{self.prefix}_{kind}_{len(self._internal)}"
            self._internal[kind, which] = _routine(label, kind, [*write(which)], Frame(), 8)
        return self._internal[kind, which]


def _is_swap(first: Select, second: Select) -> bool:
    mirror = first._replace(result=second.result, a=first.b, b=first.a)
    return second == mirror and first.result not in (first.a, first.b, second.result)


def _with_swaps(steps: Sequence[Step]) -> list[Step | _Swap]:
    joined: list[Step | _Swap] = []
    for step in steps:
        last = joined[-1] if joined else None
        if isinstance(last, Select) and isinstance(step, Select) and _is_swap(last, step):
            joined[-1] = _Swap(last, step)
        else:
            joined.append(step)
    return joined
