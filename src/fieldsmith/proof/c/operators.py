"""C's operators and conversions on integers.

A public value is an `int` in its type's range. A secret is a form: exact if its type is signed,
and otherwise only congruent to the value, until an operation needs more.
"""

import operator
from collections.abc import Callable
from typing import Any

from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.objects import INT, Int
from fieldsmith.proof.program import DEFINED, PUBLIC, READABLE, RefusalError
from fieldsmith.proof.words.symbolic import Var

Number = Form | int

COMPARISONS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
COMPARISONS |= {"==": operator.eq, "!=": operator.ne}
_RING: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def promoted(kind: Int) -> Int:
    return INT if kind.bits < INT.bits else kind


def common(a: Int, b: Int) -> Int:
    return max(promoted(a), promoted(b), key=lambda each: (each.bits, not each.is_signed))


def public(value: Any) -> Any:
    if isinstance(value, Form | Var):
        raise RefusalError(PUBLIC, "a secret is compared, divided, or used as an index or a count")
    return value


def _require_numbers(*values: object) -> None:
    if Var in map(type, values):
        raise RefusalError(
            READABLE, "a kernel may only move a limb, or pass it to a known function"
        )


def exact(integers: Integers, value: Number, kind: Int) -> Number:
    if isinstance(value, int) or kind.is_signed:
        return value
    return integers.divide(value, kind.bits)[1]


def converted(integers: Integers, value: Number, source: Int, target: Int) -> Number:
    """A value that a signed type cannot hold wraps, as it does in gcc and clang."""
    if isinstance(value, int):
        return target.wrapped(value)
    _require_numbers(value)
    if target.bits > source.bits:
        return exact(integers, value, source)
    return integers.signed(value, target.bits) if target.is_signed else value


def _fitted(integers: Integers, value: Number, kind: Int) -> Number:
    if not kind.is_signed:
        return value & (1 << kind.bits) - 1 if isinstance(value, int) else value
    if isinstance(value, int):
        fits = kind.least <= value <= kind.most
    else:
        fits = integers.is_within(value, kind.least, kind.most)
    if not fits:
        raise RefusalError(DEFINED, "this signed arithmetic may overflow")
    return value


def _shifted(integers: Integers, name: str, a: Number, count: int, kind: Int) -> Number:
    """A negative number that is shifted right keeps its sign, as it does in gcc and clang."""
    if not 0 <= count < kind.bits:
        raise RefusalError(DEFINED, f"this shifts by {count}")
    if name == "<<":
        if kind.is_signed and not integers.is_within(Form.of(a), 0, kind.most):
            raise RefusalError(DEFINED, "this may shift a negative number left")
        return _fitted(integers, a * (1 << count), kind)
    if isinstance(a, int):
        return a >> count
    quotient = integers.divide(a, count)[0]
    return quotient if kind.is_signed else integers.divide(quotient, kind.bits - count)[1]


def binary(integers: Integers, name: str, a: Number, b: Number, kind: Int) -> Number:
    """The operands have been converted to `kind`, but for the count of a shift."""
    _require_numbers(a, b)
    if name in _RING:
        return _fitted(integers, _RING[name](Form.of(a) if isinstance(b, Form) else a, b), kind)
    if name in ("<<", ">>"):
        return _shifted(integers, name, a, public(b), kind)
    if name in _BITWISE:
        if isinstance(a, int) and isinstance(b, int):
            return int(_BITWISE[name](a, b))
        result = integers.bitwise(name, Form.of(a), Form.of(b), kind.bits)
        return integers.signed(result, kind.bits) if kind.is_signed else result
    x, y = public(a), public(b)
    if name in COMPARISONS:
        return int(COMPARISONS[name](x, y))
    if x < 0 or y <= 0:
        raise RefusalError(DEFINED, "the prover divides only a natural number by a positive one")
    return int({"/": x // y, "%": x % y}[name])
