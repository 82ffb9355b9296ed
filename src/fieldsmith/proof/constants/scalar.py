"""What each constant of the scalar code must be."""

from functools import partial

import gmpy2

from fieldsmith.proof.c.divsteps import steps_needed
from fieldsmith.proof.c.gcd import digits_needed
from fieldsmith.proof.constants.definitions import Definitions, Rows
from fieldsmith.representations.dividing import DigitPlan, DividingPlan, PlainPlan
from fieldsmith.representations.model import Element, Field
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.vector_form import VectorForm


def _limbs(plan: Plan, value: int) -> tuple[int, ...]:
    return plan.words(plan.to_internal(value))


def joined(digits: list[int], bits: int) -> int:
    return sum(digit << bits * i for i, digit in enumerate(digits))


def element(plan: Plan, rows: Rows) -> Element:
    """Return what the limbs stand for, or nothing unless each row is a reduced coordinate."""
    values = tuple(plan.from_internal(joined(row, plan.word_bits)) for row in rows)
    return values if [[*_limbs(plan, each)] for each in values] == rows else ()


def check_header(file: Definitions, plan: Plan, name: str) -> None:
    sizes = {"BITS": plan.prime.bits, "LIMBS": plan.limbs, "FP_BYTES": plan.encoded_bytes}
    sizes["FP2_BYTES"] = 2 * plan.encoded_bytes
    file.numbers(**{f"{name}_{key}": value for key, value in sizes.items()})


def _check_first_release(file: Definitions, plan: Plan) -> None:
    """Its kernels in C had constants of their own."""
    if file.has("LAZY_BOUND"):
        file.numbers(LAZY_ROOM=plan.has_lazy_room)
        file.table("LAZY_BOUND", plan.describe_bound(plan.lazy_bound), plan.words(plan.lazy_bound))
    if file.has("REDUCER"):
        file.table("REDUCER", "p + 1" if plan.is_friendly else "p", plan.reducer)
        start = next((i for i, word in enumerate(plan.reducer) if i and word), 1)
        file.numbers(REDUCER_START=start, REDUCER_HAS_GAPS=0 in plan.reducer[start:])


def _check_division(file: Definitions, plan: DividingPlan) -> None:
    division, chunk = plan.division, max(1, (plan.prime.bits - 1) // 8)
    file.numbers(
        DIVIDEND_WORDS=division.dividend_words,
        QUOTIENT_WORDS=division.quotient_words,
        REMAINDER_WORDS=division.remainder_words,
        ZERO_WORDS=division.zero_words,
        DROPPED_WORDS=division.dropped,
        INVERSE_WORDS=len(division.inverse_words),
        FIRST_COLUMN=division.first_column,
        QUOTIENT_COLUMN=division.quotient_column,
        CHUNK_SIZE=chunk,
    )
    file.table("DIVISOR", "the divisor", plan.words(division.divisor, division.remainder_words))
    file.table("INVERSE", "the divisor's reciprocal", division.inverse_words)
    file.table("CHUNK_WEIGHT", f"256^{chunk}", _limbs(plan, 256**chunk))
    if isinstance(plan, PlainPlan):
        file.numbers(SIGN=plan.sign)
        file.table("WIDE_BOUND", "p(p - 1)", plan.words(plan.wide_bound, 2 * plan.limbs))
    elif isinstance(plan, DigitPlan):
        radix, length = plan.digit_radix, plan.digit_limbs
        file.numbers(DIGIT_WORDS=length, SMALL_IS_DIGIT=radix >= 1 << 32)
        file.numbers(SIGNED_PRODUCTS=plan.method == "ffm1")
        file.table("P_HELD", "p in digits", plan.words(plan.as_held(plan.p)))
        file.table("RADIX", "R", plan.words(radix, length + 1))
        file.table("HALF_RADIX", "R/2", plan.words(radix // 2, length))
        file.table("QUARTER", "R^2/2", plan.words(radix**2 // 2, division.dividend_words))


def check_parameters(file: Definitions, plan: Plan) -> None:
    p, bits, word_bits = plan.p, plan.prime.bits, plan.word_bits
    file.numbers(
        MONTGOMERY=plan.is_montgomery,
        THREE_DIGITS=isinstance(plan, DigitPlan),
        LIMB_BITS=word_bits,
        LIMBS=plan.limbs,
        SPARE_BITS=plan.spare_bits,
        BOUND_TIMES_P=plan.bound // p,
    )
    words = [[len(VectorForm(plan).mosts)]]
    file.check("VECTOR_WORDS", "the size of the vector form", words.__eq__, is_needed=False)
    i_squared = plan.prime.non_residue
    file.number(
        "NON_RESIDUE",
        f"the non-square {i_squared}",
        lambda x: x == i_squared and not Field(plan.prime, 1).is_square((x % p,)),
    )
    file.table("P", "p", plan.words(p))
    file.table("ONE", "the element 1", _limbs(plan, 1))
    if isinstance(plan, DividingPlan):
        _check_division(file, plan)
    else:
        file.table("R_SQUARED", "R^2 modulo p", plan.words(plan.radix**2 % p))
    _check_first_release(file, plan)
    if isinstance(plan, DigitPlan):
        return
    file.table("BOUND", plan.describe_bound(plan.bound), plan.words(plan.bound))
    word, steps, needed = 1 << word_bits, word_bits - 2, steps_needed(bits)
    file.number("QUOTIENT_FACTOR", "-1/p modulo the limb", lambda x: x * p % word == word - 1)
    file.numbers(RECIPROCAL=(word << bits - 1) // p, DIGITS=(digits := digits_needed(plan)))
    count, each = ("BATCHES", steps) if file.has("BATCHES") else ("DIVSTEPS", 1)  # as released
    file.number(count, f"enough for {needed} divsteps", lambda x: x * each >= needed)
    file.check(
        "P_DIGITS",
        f"p in signed digits of {steps} bits",
        lambda rows: (
            [*map(len, rows)] == [digits]
            and joined(rows[0], steps) == p
            and max(map(abs, rows[0])) <= 1 << steps
        ),
    )


def _exponents(steps: Rows, slots: int) -> dict[int, int]:
    """Return each slot's exponent after an addition chain, or nothing if it is malformed."""
    exponents = {0: 1}
    if any(len(each) != 4 for each in steps) or steps[-1][0] >= 0:
        return {}
    for result, base, squarings, factor in steps[:-1]:
        if not (0 <= result < slots and base in exponents and 0 <= squarings < 1 << 15):
            return {}
        exponents[result] = exponents[base] << squarings
        if factor >= 0 and factor not in exponents:
            return {}
        exponents[result] += exponents.get(factor, 0)
    return exponents


def _check_logarithm(file: Definitions, plan: Plan) -> None:
    p, twos = plan.p, plan.prime.twos_below
    leaf_bits = file.number("LEAF_BITS", "between 1 and e - 1", lambda x: 0 < x < min(twos, 17))
    if not leaf_bits:
        return
    needed, level = {twos, leaf_bits}, {twos - 1}
    while level := {size for size in level if size > leaf_bits}:
        needed |= level
        level = {half for size in level for half in (size // 2, size - size // 2)}
    sizes = sorted(needed, reverse=True)
    file.table("GENERATOR_SIZES", "the sizes that halving e - 1 meets", sizes)

    def are_generators(rows: Rows) -> bool:
        first, *others = element(plan, rows) or (0,)
        powers = [pow(first, 1 << twos - size, p) for size in sizes[1:]]
        return pow(first, 1 << twos - 1, p) == p - 1 and others == powers

    if rows := file.check("GENERATORS", "powers of an element of order 2^e", are_generators):
        leaf = element(plan, rows)[sizes.index(leaf_bits)]
        leaves = (_limbs(plan, pow(leaf, -x, p)) for x in range(1 << leaf_bits))
        file.table("LEAVES", "the inverse powers of the last generator", *leaves)


def check_roots(file: Definitions, plan: Plan) -> None:
    twos = plan.prime.twos_below
    exponent = plan.p - 1 >> twos + 1
    file.numbers(LOG_BITS=twos - 1)
    slots = file.number("CHAIN_SLOTS", "a count of slots", lambda x: x > 0 if exponent else x == 0)
    if (
        slots
        and (result := file.number("CHAIN_RESULT", "a slot", lambda x: 0 <= x < slots)) is not None
    ):
        wanted = "an addition chain for (q - 1)/2"
        file.check("CHAIN", wanted, lambda x: _exponents(x, slots).get(result) == exponent)
    if twos > 1:
        _check_logarithm(file, plan)


def _check_exponent(file: Definitions, name: str, root: int, plus: int, order: int) -> None:
    def holds(rows: Rows) -> bool:
        are_bytes = len(rows) == 1 and all(0 <= each < 256 for each in rows[0])
        return are_bytes and (root * (joined(rows[0], 8) + plus) - 1) % order == 0

    file.check(name, f"the exponent of a root of degree {root}", holds)


def check_extras(file: Definitions, plan: Plan) -> None:
    for degree, prefix in ((1, "FP"), (2, "FP2")):
        field, order = Field(plan.prime, degree), plan.p**degree - 1
        twos, threes = (int(gmpy2.remove(order, each)[1]) for each in (2, 3))
        bases = 2 * max(twos, threes).bit_length() + 2
        file.numbers(**{f"{prefix}_TWOS": twos, f"{prefix}_THREES": threes})
        file.number(f"{prefix}_BASES", f"at least {bases}", bases.__le__)
        _check_exponent(file, f"{prefix}_CUBE_EXPONENT", 3, 1, order // 3**threes)
        holds = partial(_has_order, plan, field, 3**threes)
        file.check(f"{prefix}_CUBE_GENERATOR", f"of order 3^{threes}", holds)
    if plan.p % 4 == 3:
        _check_exponent(file, "FOURTH_ROOT_EXPONENT", 4, 0, (plan.p - 1) // 2)


def _has_order(plan: Plan, field: Field, order: int, rows: Rows) -> bool:
    """The order is a power of 3."""
    if len(x := element(plan, rows)) != field.degree:
        return False
    return field.pow(x, order) == field.of(1) and (
        order == 1 or field.pow(x, order // 3) != field.of(1)
    )


def check_vectors(file: Definitions, plan: Plan) -> None:
    """Each of the self-test's vectors is a and b, and then five values that follow from them."""
    field, size = Field(plan.prime, 2), plan.encoded_bytes

    def holds(rows: Rows) -> bool:
        if len(rows) % 7 or any(len(row) != 2 * size for row in rows):
            return False
        values = [(joined(row[:size], 8), joined(row[size:], 8)) for row in rows]
        return all(
            rest
            == [field.add(a, b), field.mul(a, b), field.inv(a), field.mul(a, a), field.even_sign(a)]
            for a, b, *rest in (values[at : at + 7] for at in range(0, len(values), 7))
        )

    file.check("VECTORS", "sums, products, inverses and roots in Fp2", holds)
