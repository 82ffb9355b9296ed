"""What the compilers' built-in functions do, and the statements of inline assembly."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fieldsmith.proof.c.code import Code, Frame, Signature, combined, load, unread
from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.inline_assembly import BARRIER, MOVES
from fieldsmith.proof.c.objects import Int, Pointer, PointerTo
from fieldsmith.proof.c.operators import exact

_WORD, _BYTE, _LONG = Int(64), Int(8), Int(32, True)


def _with_carry(sign: int, f: Frame, carry: Any, a: Any, b: Any, out: Pointer) -> Any:
    integers = f.path.integers
    a, b, carry = (exact(integers, x, kind) for x, kind in ((a, _WORD), (b, _WORD), (carry, _BYTE)))
    if not integers.is_within(Form.of(carry), 0, 1):
        raise unread("a carry that may be above 1")
    high, low = integers.divide(Form.of(a) + b * sign + carry * sign, _WORD.bits)
    f.path.memory.store(out, low)
    return high * sign


def _expected(f: Frame, value: Any, _: Any) -> Any:
    return value


def _barrier(f: Frame, *pointers: Pointer) -> None:
    """It changes no value. But a mask passes through one, so here the path divides."""
    for pointer in pointers:
        if isinstance(value := load(f, pointer), Form):
            f.path.memory.store(pointer, f.path.integers.decided(value))


def _move(f: Frame, *pointers: Pointer) -> None:
    integers, targets = f.path.integers, pointers[:3]
    values = [Form.of(exact(integers, load(f, each), _WORD)) for each in pointers]
    bit = values[7].constant
    if not bit or bit.bit_count() != 1 or len({(id(x.cells), x.at) for x in targets}) < 3:
        raise unread("these operands of a conditional move")
    shifted = integers.divide(values[6], bit.bit_length() - 1)[0]
    tested = integers.decided(integers.divide(shifted, 1)[1] * 2).constant
    if tested is None:
        raise unread("a conditional move on this bit")
    for target, value in zip(targets, values[0 if tested else 3 :], strict=False):
        f.path.memory.store(target, value)


def _moves(addresses: list[Code]) -> Code:
    if [each.kind for each in addresses] != [_WORD] * 8:
        raise unread("a conditional move of what is no 64-bit word")
    return combined(None, _move, *addresses)


_CARRYING = Signature(_BYTE, (_BYTE, _WORD, _WORD, PointerTo(_WORD)))
INTRINSICS: dict[str, tuple[Signature, Callable[..., Any]]] = {
    "__builtin_ia32_addcarryx_u64": (_CARRYING, partial(_with_carry, 1)),
    "__builtin_ia32_subborrow_u64": (_CARRYING, partial(_with_carry, -1)),
    "__builtin_expect": (Signature(_LONG, (_LONG, _LONG)), _expected),
}
STATEMENTS: dict[str, Callable[[list[Code]], Code]] = {
    BARRIER: lambda addresses: combined(None, _barrier, *addresses),
    MOVES: _moves,
}
"""Each takes the addresses of its operands."""
