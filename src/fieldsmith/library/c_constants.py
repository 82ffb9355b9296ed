"""The numbers that the C layer needs beyond the plan."""

import random
from dataclasses import dataclass

from fieldsmith.representations.contracts import contracts
from fieldsmith.representations.model import Field
from fieldsmith.representations.plan import Plan

# Beyond these sizes, unrolled C takes seconds to compile and outgrows the instruction cache.
_STRAIGHT_LIMBS = {64: 13, 32: 16}


def divsteps_needed(bits: int) -> int:
    """Half-delta divsteps that reach g = 0 from any 0 <= g <= f <= 2^bits; see divsteps.c."""
    return -(-(9437 * bits + 1) // 4096)


def _balanced(value: int, bits: int, count: int) -> tuple[int, ...]:
    """Return signed digits, in which a run of ones becomes zeros that need no product."""
    digits = []
    for _ in range(count - 1):
        value, digit = divmod(value + (1 << (bits - 1)), 1 << bits)
        digits.append(digit - (1 << (bits - 1)))
    return (*digits, value)


@dataclass(frozen=True)
class CConstants:
    straight_line: bool
    reciprocal: int
    p_digits: tuple[int, ...]
    divsteps: int
    chunk_bytes: int
    """As many as always make a number below p, but at least one."""


def c_constants(plan: Plan) -> CConstants:
    bits, digit_bits = plan.prime.bits, plan.word_bits - 2
    # Divsteps hold numbers down to -2p, and read two digits at the bottom.
    digits = max(2, -(-(bits + 2) // digit_bits))
    return CConstants(
        straight_line=plan.words_for(plan.p) <= _STRAIGHT_LIMBS[plan.word_bits],
        reciprocal=(1 << (bits + plan.word_bits - 1)) // plan.p,
        p_digits=_balanced(plan.p, digit_bits, digits),
        divsteps=divsteps_needed(bits),
        chunk_bytes=max(1, (bits - 1) // 8),
    )


def self_test_vectors(plan: Plan) -> list[dict[str, bytes]]:
    f, encode = Field(plan.prime, 2), contracts(plan)["fp2_encode"].model
    rng = random.Random(plan.p)
    drawn = [
        (rng.getrandbits(plan.radix_bits) % f.p, rng.getrandbits(plan.radix_bits) % f.p)
        for _ in range(3)
    ]
    vectors = []
    for a, b in ((drawn[0], drawn[1]), ((f.p - 1, f.p - 1),) * 2, ((0, 1), drawn[2])):
        values = {"a": a, "b": b, "sum": f.add(a, b), "product": f.mul(a, b)}
        values |= {"inverse": f.inv(a), "square": f.mul(a, a), "root": f.even_sign(a)}
        vectors.append({key: encode(value) for key, value in values.items()})
    return vectors
