"""A C expression as a typed Python function, and the ways to build one from others."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from fieldsmith.proof.c.flat import Flat
from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.objects import (
    DOUBLE,
    INT,
    NULL,
    PAIR,
    Array,
    Int,
    Memory,
    Pointer,
    PointerTo,
    Real,
    Struct,
    Type,
    copied,
)
from fieldsmith.proof.c.operators import (
    COMPARISONS,
    binary,
    common,
    converted,
    exact,
    promoted,
    public,
)
from fieldsmith.proof.c.unit import Node
from fieldsmith.proof.program import DEFINED, READABLE, RefusalError
from fieldsmith.representations.doubles import EXACT


class Signature(NamedTuple):
    result: Type
    parameters: tuple[Type, ...]


class Loop(NamedTuple):
    """A `for` loop whose first clause has run."""

    variables: dict[str, tuple[Pointer, Type]]
    counters: list[Pointer]
    """The variables that the first clause declared."""
    test: Callable[[], bool]
    body: Callable[[], Any]
    """It gives None, unless the function returns."""
    step: Callable[[], Any]


class Path:
    """One path through a function. A proof overrides the methods, to cut calls and loops short."""

    reads_casts = False
    """While no pointer changes its type, objects of one type are the same or apart."""

    def __init__(self, integers: Integers, word_bits: int) -> None:
        self.integers, self.word_bits, self.memory, self.steps = integers, word_bits, Memory(), 0
        self.line = 0
        """Of the latest statement."""

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        """Return what takes the place of a call, if the callee is not to be followed."""
        return None

    def took_loop(self, function: str, loop: Loop) -> bool:
        """Either stand in for the whole loop, or return False."""
        return False


class Frame(NamedTuple):
    path: Path
    variables: dict[Node, Pointer]
    depth: int


class Code(NamedTuple):
    kind: Type
    run: Callable[[Frame], Any]
    has_calls: bool = False
    """Nothing else inside an expression may write."""


def unread(what: str) -> RefusalError:
    return RefusalError(READABLE, f"the prover does not read {what}")


def integer(kind: Type) -> Int:
    if not isinstance(kind, Int):
        raise unread("this operation on what is no integer")
    return kind


def literal(kind: Type, value: Any) -> Code:
    return Code(kind, lambda _: value)


def combined(kind: Type, apply: Callable[..., Any], *operands: Code) -> Code:
    """`apply` is given the frame and the operands' values. C leaves their order open."""
    runs, has_calls = [each.run for each in operands], any(each.has_calls for each in operands)
    if len(runs) == 1:
        return Code(kind, lambda f: apply(f, runs[0](f)), has_calls)
    if has_calls:
        return Code(
            kind, lambda f: apply(f, *f.path.memory.in_any_order(partial(x, f) for x in runs)), True
        )
    return Code(kind, lambda f: apply(f, *[run(f) for run in runs]))


def _recast(source: Type, target: Type, f: Frame, pointer: Any) -> Any:
    if pointer is NULL:
        return NULL
    if not f.path.reads_casts:
        raise unread("a cast of a pointer here")
    return Flat.of(pointer, source)._replace(kind=target)


def _through_double(kind: Int, f: Frame, value: Any) -> Any:
    """Convert an integer of this type to a double, or back. Nothing may be rounded."""
    is_real = isinstance(value, Real)
    number = value.integer if is_real else exact(f.path.integers, value, kind)
    if not f.path.integers.is_within(
        Form.of(number), max(kind.least, -EXACT), min(kind.most, EXACT)
    ):
        raise RefusalError(DEFINED, "this conversion of a double may change its value")
    return number if is_real else Real(number)


def cast(code: Code, kind: Type, *, is_written: bool = False) -> Code:
    if code.kind == kind or kind is None:
        return code._replace(kind=kind)
    if isinstance(code.kind, PointerTo) and isinstance(kind, PointerTo):
        if not is_written and None not in (code.kind.target, kind.target):
            raise unread("a pointer of another type than is wanted")
        return combined(kind, partial(_recast, code.kind.target, kind.target), code)
    if DOUBLE in (code.kind, kind):
        other = integer(code.kind if kind == DOUBLE else kind)
        return combined(kind, partial(_through_double, other), code)
    source, target = integer(code.kind), integer(kind)
    return combined(kind, lambda f, x: converted(f.path.integers, x, source, target), code)


def _gathered(f: Frame, targets: Any, kind: Type) -> Any:
    if isinstance(targets, list):
        return [_gathered(f, each, None) for each in targets]
    if isinstance(value := load(f, targets), Real) != (kind == DOUBLE):
        raise RefusalError(DEFINED, "this word was written as another type")
    return value


def _scatter(f: Frame, targets: Any, value: Any) -> None:
    if not isinstance(targets, list):
        return f.path.memory.store(targets, value)
    for at, (target, each) in enumerate(zip(targets, value, strict=True)):
        _scatter(f, target, each(at) if callable(each) else each)
    return None


def load(f: Frame, pointer: Pointer | Flat) -> Any:
    if isinstance(pointer, Flat):
        return _gathered(f, pointer.targets(), pointer.kind)
    value = f.path.memory.load(pointer)
    # A limb or byte that a contract gave is made when it is first read.
    return value(pointer.at) if callable(value) else value


def loaded(address: Code) -> Code:
    """The address's `kind` is that of the object. An array gives a pointer to its first item."""
    kind = address.kind
    if isinstance(kind, Array):
        return combined(PointerTo(kind.item), lambda f, at: member(at, 0), address)
    if isinstance(kind, Struct):
        return combined(kind, lambda f, at: copied(load(f, at)), address)
    return combined(kind, load, address)


def store(f: Frame, pointer: Pointer | Flat, value: Any, kind: Type) -> None:
    if isinstance(value, Form) and integer(kind).bits <= f.path.word_bits:
        value = exact(f.path.integers, value, integer(kind))
    if isinstance(pointer, Flat):
        _scatter(f, pointer.targets(), value)
    else:
        f.path.memory.store(pointer, value)


def member(pointer: Pointer, index: int) -> Pointer:
    if not 0 <= pointer.at < len(pointer.cells):
        raise RefusalError(DEFINED, f"this reaches outside {pointer.cells.variable.name}")
    return Pointer(pointer.cells[pointer.at], index)


def moved(pointer: Pointer | Flat, by: int) -> Any:
    if isinstance(pointer, Flat):
        return pointer.moved(by)
    at = pointer.at + by
    if not 0 <= at <= len(pointer.cells) or (by and not pointer.cells.is_array):
        raise RefusalError(DEFINED, f"this points outside {pointer.cells.variable.name}")
    return Pointer(pointer.cells, at)


def is_true(value: Any) -> bool:
    return value.cells is not NULL.cells if isinstance(value, Pointer) else bool(public(value))


def _are_same(f: Frame, a: Pointer, b: Pointer) -> bool:
    """The answer may not depend on how the caller's objects lie."""
    given = f.path.memory.inputs | f.path.memory.outputs
    for cells, at in (a, b):
        if cells.variable in given or at == len(cells):
            raise unread("a comparison of these pointers")
    return a.cells is b.cells and a.at == b.at


def _on_pairs(name: str, a: Code, b: Code) -> Code:
    word, is_shift = Int(64), name in ("<<", ">>")
    if b.kind != PAIR and (is_shift or b.kind == word) and integer(b.kind):
        b = combined(PAIR, lambda _, x: [x, x], b)
    if b.kind != PAIR or not (is_shift or name in "&|^"):
        raise unread(f"this {name} on a vector")

    def apply(f: Frame, x: list[Any], y: list[Any]) -> list[Any]:
        return [binary(f.path.integers, name, x[at], y[at], word) for at in (0, 1)]

    return combined(PAIR, apply, a, b)


def operation(name: str, a: Code, b: Code) -> Code:
    if a.kind == PAIR:
        return _on_pairs(name, a, b)
    if name in ("&&", "||"):
        stop = name == "||"
        return Code(
            INT,
            lambda f: int(stop if is_true(a.run(f)) == stop else is_true(b.run(f))),
            a.has_calls or b.has_calls,
        )
    if isinstance(a.kind, PointerTo):
        if name == "==" and a.kind == b.kind:
            return combined(INT, lambda f, x, y: int(_are_same(f, x, y)), a, b)
        if name != "+" or not integer(b.kind):
            raise unread(f"{name} on a pointer")
        return combined(a.kind, lambda f, x, y: moved(x, public(y)), a, b)
    left, right = integer(a.kind), integer(b.kind)
    is_shift = name in ("<<", ">>")
    kind = promoted(left) if is_shift else common(left, right)
    return combined(
        INT if name in COMPARISONS else kind,
        lambda f, x, y: binary(f.path.integers, name, x, y, kind),
        cast(a, kind),
        b if is_shift else cast(b, kind),
    )


def choice(test: Code, a: Code, b: Code) -> Code:
    if isinstance(a.kind, Int):
        kind: Type = common(a.kind, integer(b.kind))
    else:
        kind = b.kind if a.kind == PointerTo(None) else a.kind
    first, second = cast(a, kind).run, cast(b, kind).run
    has_calls = test.has_calls or a.has_calls or b.has_calls
    return Code(kind, lambda f: first(f) if is_true(test.run(f)) else second(f), has_calls)
