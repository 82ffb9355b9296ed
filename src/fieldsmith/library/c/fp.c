/* Fp: encoding, comparison, selection and the small operations. */
#include "field_limbs.h"

static const field_fp ZERO = {{0}};

#if MONTGOMERY

uint32_t field_fp_decode(field_fp *r, const uint8_t *bytes) {
    field_fp plain;
    limb difference[LIMBS];
    read_limbs(plain.limbs, bytes, FIELD_FP_BYTES);
    uint32_t valid = (uint32_t)mask_of_bit(sub_limbs(difference, plain.limbs, P, LIMBS));
    field_fp_select(&plain, &ZERO, &plain, valid);
    field_fp_mul(r, &plain, &R_SQUARED);
    return valid;
}

void field_fp_encode(uint8_t *bytes, const field_fp *a) {
    field_fp_wide w;
    field_fp plain;
    for (int i = 0; i < LIMBS; i++) {
        w.limbs[i] = a->limbs[i];
        w.limbs[LIMBS + i] = 0;
    }
    field_fp_reduce(&plain, &w);
    canonical(plain.limbs, &plain);
    write_limbs(bytes, plain.limbs);
}

/* Horner's rule in radix R, from the top. With x the plain value so far, below p, the next is
 * x*R + digit: a valid wide number, which reduces to that value over R. */
void field_fp_decode_reduce(field_fp *r, const uint8_t *bytes, size_t size) {
    const size_t digit_bytes = LIMBS * LIMB_BYTES;
    field_fp plain = ZERO;
    field_fp_wide w;
    size_t end = size, start = last_chunk(size, digit_bytes);
    for (; end > 0; end = start, start -= digit_bytes) {
        read_limbs(w.limbs, bytes + start, end - start);
        canonical(w.limbs + LIMBS, &plain);
        field_fp_reduce(&plain, &w);
        field_fp_mul(&plain, &plain, &R_SQUARED);
    }
    field_fp_mul(r, &plain, &R_SQUARED);
}

#endif
#if !THREE_DIGITS

void field_fp_set_small(field_fp *r, uint32_t k) {
    field_fp_mul_small(r, &ONE, k);
}

/* x*k - q*p, for q an estimate of x*k/p from the top limb of x. With W the limb's range,
 * `ratio` is below W*x/p by less than 5, so q is short by less than 1 + 5k/W. */
void field_fp_mul_small(field_fp *r, const field_fp *a, uint32_t k) {
    limb x[LIMBS];
    canonical(x, a);
    double_limb head = (double_limb)x[LIMBS - 1] << LIMB_BITS;
#if LIMBS > 1
    head |= x[LIMBS - 2];
#endif
    limb top = (limb)(head >> (LIMB_BITS - SPARE_BITS));
    limb ratio = (limb)(double_product(top, RECIPROCAL) >> (LIMB_BITS - 1));
#if LIMBS == 1 && SPARE_BITS >= 32 && BOUND_TIMES_P == 1
    /* So small a p would leave at most p, and the prover loses a value that has one choice. With
     * this coarser ratio, q is still short by less than 2. */
    ratio = ratio >> 31 << 31;
#endif
    limb q = (limb)(double_product(ratio, k) >> LIMB_BITS);

    limb x_carry = 0, p_carry = 0, borrow = 0;
    UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        double_limb xk = double_product(x[i], k) + x_carry, qp = double_product(P[i], q) + p_carry;
        x_carry = opaque_carry((limb)(xk >> LIMB_BITS));
        p_carry = opaque_carry((limb)(qp >> LIMB_BITS));
        r->limbs[i] = sub_borrow((limb)xk, (limb)qp, &borrow);
    }
    top = x_carry - p_carry - borrow;
    /* What is left is below 2p with 64-bit limbs, and below 6p with 32-bit limbs. */
    for (int excess = (LIMB_BITS == 64 ? 2 : 6) - BOUND_TIMES_P; excess > 0; excess--)
        top = subtract_if_above(r->limbs, r->limbs, top, P);
}

void field_fp_half(field_fp *r, const field_fp *a) {
    limb even[LIMBS + 1];
    even[LIMBS] = add_masked(even, a->limbs, P, mask_of_bit(a->limbs[0]));
    UNROLLED
    for (int i = 0; i < LIMBS; i++)
        r->limbs[i] = even[i] >> 1 | even[i + 1] << (LIMB_BITS - 1);
}

#endif

void field_fp_neg(field_fp *r, const field_fp *a) {
    field_fp_sub(r, &ZERO, a);
}

/* Zero is held as 0 or, where the range allows, as p. */
uint32_t field_fp_is_zero(const field_fp *a) {
    limb not_zero = 0, not_p = 0;
    for (int i = 0; i < LIMBS; i++) {
        not_zero |= a->limbs[i];
        not_p |= a->limbs[i] ^ P[i];
    }
    return (uint32_t)(mask_if_zero(not_zero) | (BOUND_TIMES_P > 1 ? mask_if_zero(not_p) : 0));
}

uint32_t field_fp_is_equal(const field_fp *a, const field_fp *b) {
    field_fp difference;
    field_fp_sub(&difference, a, b);
    return field_fp_is_zero(&difference);
}

void field_fp_select(field_fp *r, const field_fp *a, const field_fp *b, uint32_t mask) {
    limb wide_mask = mask_of_bit(mask);
    for (int i = 0; i < LIMBS; i++)
        r->limbs[i] = a->limbs[i] ^ ((a->limbs[i] ^ b->limbs[i]) & wide_mask);
}

void field_fp_cswap(field_fp *a, field_fp *b, uint32_t mask) {
    limb wide_mask = mask_of_bit(mask);
    for (int i = 0; i < LIMBS; i++) {
        limb change = (a->limbs[i] ^ b->limbs[i]) & wide_mask;
        a->limbs[i] ^= change;
        b->limbs[i] ^= change;
    }
}

#define ELEMENT field_fp
#define FUNCTION(name) field_fp_##name
#define VECTOR fpv
#define ON_VECTOR(name) fpv_##name
#include "field_powers.h"
