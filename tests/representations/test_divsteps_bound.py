"""What is assumed of divsteps, by simulation."""

import random
from itertools import product

import gmpy2
import pytest

from fieldsmith.library.c_constants import c_constants, divsteps_needed
from fieldsmith.primes import resolve
from fieldsmith.representations.plan import Plan


def steps_until_zero(f, g):
    twice_delta, steps = 1, 0
    while g:
        if twice_delta > 0 and g % 2:
            twice_delta, f, g = 2 - twice_delta, g, (g - f) // 2
        else:
            twice_delta, g = 2 + twice_delta, (g + g % 2 * f) // 2
        steps += 1
    return steps


@pytest.mark.parametrize("bits", [*range(2, 10), pytest.param(11, marks=pytest.mark.wide)])
def test_every_pair_of_small_numbers(bits):
    worst = max(steps_until_zero(f, g) for f in range(1, 2**bits, 2) for g in range(f + 1))
    assert worst <= divsteps_needed(bits) <= worst + 4


def test_the_count_for_256_bits_is_the_published_590():
    assert divsteps_needed(256) == 590


@pytest.mark.parametrize("word_bits", [32, 64])
@pytest.mark.parametrize("prime", ["3", "65537", "2^61-1", "25519", "p434"])
def test_the_steps_cover_the_bound_and_the_digits_spell_p(prime, word_bits):
    plan, rng = Plan(resolve(prime), word_bits), random.Random(0)
    constants, digit_bits = c_constants(plan), word_bits - 2
    worst = max(steps_until_zero(plan.p, rng.randrange(plan.p)) for _ in range(50))
    assert worst <= divsteps_needed(plan.prime.bits) <= constants.divsteps
    assert sum(d << (digit_bits * i) for i, d in enumerate(constants.p_digits)) == plan.p
    assert all(abs(digit) < 2**digit_bits for digit in constants.p_digits)


@pytest.mark.parametrize("twice_delta", [1, -1, 3, -5])
def test_the_lemmas_of_the_legendre_symbol(twice_delta):
    """The prover assumes them: how a step flips the symbol, and that v turns almost as f does."""
    for f, g in product(range(-63, 64, 2), range(-64, 64)):
        delta, v, r, lead = twice_delta, 0, 1, 0
        for _ in range(12):
            before, old_f, old_v, flips = gmpy2.jacobi(g, abs(f)), f, v, 0
            if delta > 0 and g % 2:
                flips = (f % 4, g % 4) == (1, 3)
                delta, f, g, v, r = 2 - delta, g, (g - f) // 2, 2 * r, r - v
            else:
                delta, g, v, r = 2 + delta, (g + g % 2 * f) // 2, 2 * v, r + g % 2 * v
            flips += (f % 8 in (3, 5)) + (f < 0 < old_f)
            assert gmpy2.jacobi(g, abs(f)) == before * (-1) ** flips
            lead += ((f < 0) != (old_f < 0)) - ((v < 0) != (old_v < 0))
            assert lead in (0, 1)
