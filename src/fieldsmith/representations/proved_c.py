"""How far the proof of C reaches. The header states it, and the prover follows it."""

import re

from fieldsmith.representations.plan import Plan

KERNELS = re.compile(r"fp2?_((add|sub)(_lazy)?|mul|sqr)|fp_(mul_wide|reduce|\w+_of_products)")
"""The functions that are in C only where a library has no assembly."""
LONG_EXPONENT = 32
"""From so many secret bits a square root calls `fp_pow`, which is only tested."""
_MOST_PORTABLE_BITS = 4096


def is_provable_in_c(plan: Plan) -> bool:
    """Of a library that is all C. The prover goes as far as it does for assembly."""
    return plan.is_montgomery and plan.prime.bits <= _MOST_PORTABLE_BITS
