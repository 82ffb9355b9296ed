"""The instructions of the portable kernels. Each is a small function of C, in N_words.h.

Its arguments are printed in order, and one that is also a result is passed by its address.
"""

from dataclasses import replace
from typing import Any

from fieldsmith.isa.domain import Domain
from fieldsmith.isa.instruction import Instruction, Slot, instruction

A, B, C, R, LOW, MIDDLE, HIGH, CARRY = (
    Slot(name, register=True, memory=True)
    for name in ("a", "b", "c", "r", "low", "middle", "high", "carry")
)


def order_of(kind: Instruction) -> list[int]:
    """Return which of its inputs each argument is."""
    names = [slot.name for slot in kind.reads]
    return [names.index(name) for name, _ in kind.printed]


@instruction("add_carry a, b, carry", (CARRY, A, B), (CARRY, R))
def add_carry(d: Domain[Any], carry: Any, a: Any, b: Any) -> tuple[Any, ...]:
    """The carry is 0 or 1."""
    return d.add(a, b, carry)[::-1]


@instruction("sub_borrow a, b, carry", (CARRY, A, B), (CARRY, R))
def sub_borrow(d: Domain[Any], borrow: Any, a: Any, b: Any) -> tuple[Any, ...]:
    return d.sub(a, b, borrow)[::-1]


@instruction("multiply_add a, b, c, high", (HIGH, A, B, C), (HIGH, R))
def multiply_add(d: Domain[Any], high: Any, a: Any, b: Any, c: Any) -> tuple[Any, ...]:
    return d.mul_add(a, b, c, high)[::-1]


@instruction("accumulate low, middle, high, a, b", (LOW, MIDDLE, HIGH, A, B), (LOW, MIDDLE, HIGH))
def accumulate(d: Domain[Any], low: Any, middle: Any, high: Any, a: Any, b: Any) -> tuple[Any, ...]:
    """Add a product to a column of three words."""
    product = d.mul(a, b)
    low, carry = d.add(low, product[0], d.const(0))
    middle, carry = d.add(middle, product[1], carry)
    return low, middle, d.add(high, d.const(0), carry)[0]


@instruction(
    "accumulate_four low, middle, high, a, b, c, d, e, f, g, h",
    (LOW, MIDDLE, HIGH, *(replace(A, name=name) for name in "abcdefgh")),
    (LOW, MIDDLE, HIGH),
)
def accumulate_four(d: Domain[Any], *operands: Any) -> tuple[Any, ...]:
    column = operands[:3]
    for at in range(3, len(operands), 2):
        column = accumulate.meaning(d, *column, *operands[at : at + 2])
    return column


@instruction("low_product a, b", (A, B), (R,))
def low_product(d: Domain[Any], a: Any, b: Any) -> tuple[Any, ...]:
    return d.mul(a, b)[:1]


@instruction("negated a", (A,), (R,))
def negated(d: Domain[Any], a: Any) -> tuple[Any, ...]:
    return d.sub(d.const(0), a, d.const(0))[:1]


@instruction("masked a, b", (A, B), (R,))
def masked(d: Domain[Any], mask: Any, b: Any) -> tuple[Any, ...]:
    """The mask is all ones or zero."""
    return (d.bit_and(mask, b),)


INSTRUCTIONS = (
    add_carry,
    sub_borrow,
    multiply_add,
    accumulate,
    accumulate_four,
    low_product,
    negated,
    masked,
)
