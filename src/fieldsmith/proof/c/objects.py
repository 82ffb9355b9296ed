"""C's types, and its objects as nested lists."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from fieldsmith.proof.program import DEFINED, RefusalError


@dataclass(frozen=True)
class Int:
    bits: int
    is_signed: bool = False

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.is_signed else 0

    @property
    def most(self) -> int:
        return self.least + (1 << self.bits) - 1

    def wrapped(self, value: int) -> int:
        return (value - self.least) % (1 << self.bits) + self.least


@dataclass(frozen=True)
class Opaque:
    """A type that has no arithmetic here."""

    name: str
    bits: int


@dataclass(frozen=True)
class PointerTo:
    target: "Type"


@dataclass(frozen=True)
class Array:
    item: "Type"
    length: int


@dataclass(frozen=True)
class Struct:
    names: tuple[str, ...]
    members: tuple["Type", ...]


Type = Int | Opaque | PointerTo | Array | Struct | None
"""None is void."""
INT = Int(32, True)
CHAR, DOUBLE = Opaque("char", 8), Opaque("double", 64)
ANY_WORD = Opaque("word of a union", 64)
PAIR = Struct(("0", "1"), (Int(64), Int(64)))
"""A vector of two words, on which operators act word by word."""


@dataclass(frozen=True)
class Real:
    """The value of a double that holds an integer exactly."""

    integer: Any


class Variable:
    """What all the parts of one object share."""

    __slots__ = ("is_alive", "is_writable", "name")

    def __init__(self, name: str, is_writable: bool = True) -> None:
        self.name, self.is_writable, self.is_alive = name, is_writable, True


class Cells(list[Any]):
    """The items of an array, the members of a struct, or a variable alone. None is no value yet."""

    __slots__ = ("is_array", "variable")
    variable: Variable
    is_array: bool


class Pointer(NamedTuple):
    """It can reach only its own list, so no access strays from one array or member to the next."""

    cells: Cells
    at: int


def cells_of(variable: Variable, items: list[Any], is_array: bool = False) -> Cells:
    cells = Cells(items)
    cells.variable, cells.is_array = variable, is_array
    return cells


NULL = Pointer(cells_of(Variable("NULL", False), []), 0)


def blank(kind: Type, variable: Variable, fill: int | None = None) -> Any:
    if isinstance(kind, Struct):
        return cells_of(variable, [blank(each, variable, fill) for each in kind.members])
    if not isinstance(kind, Array):
        return NULL if fill == 0 and isinstance(kind, PointerTo) else fill
    if isinstance(kind.item, Int | Opaque):
        return cells_of(variable, [fill] * kind.length, True)
    return cells_of(variable, [blank(kind.item, variable, fill) for _ in range(kind.length)], True)


def allocate(kind: Type, name: str) -> Pointer:
    variable = Variable(name)
    return Pointer(cells_of(variable, [blank(kind, variable)]), 0)


def copied(value: Any) -> Any:
    return [copied(x) if isinstance(x, list) else x for x in value]


def _assign(cells: Cells, values: list[Any]) -> None:
    if Cells not in map(type, cells):
        cells[:] = values
        return
    for at, value in enumerate(values):
        if isinstance(value, list):
            _assign(cells[at], value)
        else:
            cells[at] = value


class Memory:
    """Checks each access, and notes which variables are read and written."""

    def __init__(self) -> None:
        self.reads, self.writes = set[Variable](), set[Variable]()
        self.inputs, self.outputs = set[Variable](), set[Variable]()
        self.has_output, self.has_late_read = False, False
        """Whether an output has been written, and whether an input was read after that."""

    def load(self, pointer: Pointer) -> Any:
        """An array or struct is returned itself, and not copied."""
        cells, at = pointer
        variable = cells.variable
        if not (variable.is_alive and 0 <= at < len(cells)):
            raise RefusalError(DEFINED, f"this reads outside {variable.name}")
        self.reads.add(variable)
        if self.has_output and variable in self.inputs:
            self.has_late_read = True
        if (value := cells[at]) is None:
            raise RefusalError(DEFINED, f"this reads {variable.name} before it has a value")
        return value

    def store(self, pointer: Pointer, value: Any) -> None:
        cells, at = pointer
        variable = cells.variable
        if not (variable.is_alive and variable.is_writable and 0 <= at < len(cells)):
            raise RefusalError(DEFINED, f"this writes outside {variable.name}, or may not write it")
        self.writes.add(variable)
        self.has_output |= variable in self.outputs
        if isinstance(value, list):
            _assign(cells[at], value)
        else:
            cells[at] = value

    def watched(self, run: Callable[[], Any]) -> tuple[Any, set[Variable], set[Variable]]:
        """Return a result, with the live variables that were read and written on the way."""
        outer, self.reads, self.writes = (self.reads, self.writes), set(), set()
        value = run()
        reads, writes = ({x for x in each if x.is_alive} for each in (self.reads, self.writes))
        self.reads, self.writes = outer
        self.reads |= reads
        self.writes |= writes
        return value, reads, writes

    def in_any_order(self, parts: Iterator[Callable[[], Any]]) -> list[Any]:
        """Evaluate operands whose order C leaves open. None may write what another uses."""
        values, used, written = [], set[Variable](), set[Variable]()
        for part in parts:
            value, reads, writes = self.watched(part)
            if clash := writes & used or reads & written:
                detail = f"{clash.pop().name} is written and used in no fixed order"
                raise RefusalError(DEFINED, detail)
            used |= reads | writes
            written |= writes
            values.append(value)
        return values
