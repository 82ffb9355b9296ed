/* Square roots, for p - 1 = 2^e * q with q odd. */
#include "field_limbs.h"
#include "field_roots.h"

static const field_fp2 ZERO = {{{0}}, {{0}}};

/* r = a^(2^count). */
HELPER void square_repeatedly(field_fp *r, const field_fp *a, int count) {
    *r = *a;
    for (int i = 0; i < count; i++)
        field_fp_sqr(r, r);
}

/* Pasted names: {scalar,vector}_{chain}. */
#if CHAIN_SLOTS
#define CHAIN_POWER scalar_chain
#define HELD field_fp
#define ON_HELD(name) field_fp_##name
#include "field_chain.h"
#endif

#if CHAIN_SLOTS && VECTOR_FORM
#include "field_vector_form.h"

#define CHAIN_POWER vector_chain
#define HELD fpv
#define ON_HELD(name) fpv_##name
#include "field_chain.h"
#endif

/* r = a^((q - 1)/2), by the addition chain. */
static void chain_power(field_fp *r, const field_fp *a) {
#if CHAIN_SLOTS && VECTOR_FORM
    if (field_uses_vector_form_()) {
        fpv held;
        fpv_enter(&held, a);
        vector_chain(&held, &held);
        fpv_leave(r, &held);
        return;
    }
#endif
#if CHAIN_SLOTS
    scalar_chain(r, a);
#else
    (void)a;
    *r = ONE;
#endif
}

#if THREE_DIGITS

/* Divsteps would need the element as an integer. Here p = 3 mod 4, so the chain's exponent is
 * (p - 3)/4, and Fermat's and Euler's powers follow from it. */
void field_fp_inv(field_fp *r, const field_fp *a) {
    field_fp power;
    chain_power(&power, a);
    square_repeatedly(&power, &power, 2);
    field_fp_mul(r, &power, a);
}

uint32_t field_fp_is_square(const field_fp *a) {
    field_fp root;
    chain_power(&root, a);
    field_fp_mul(&root, &root, a);
    field_fp_sqr(&root, &root);
    return field_fp_is_equal(&root, a);
}

#endif
#if LOG_BITS

/* g_k, of order 2^k. Each is the square of g_(k+1). */
static const field_fp *generator(int k) {
    int i = 0;
    while (GENERATOR_SIZES[i] != k)
        i++;
    return &GENERATORS[i];
}

/* r = r * g^x, for the secret x whose `count` bits, one to a byte, are at `bits`. */
static void multiply_by_power(field_fp *r, const field_fp *g, const uint8_t *bits, int count) {
    field_fp power = ONE;
    if (count >= 32) {
        uint8_t bytes[LOG_BITS / 8 + 4] = {0};
        for (size_t i = 0; i < (size_t)count; i++)
            bytes[i / 8] |= (uint8_t)(bits[i] << (i % 8));
        field_fp_pow(&power, g, bytes, (size_t)(count + 7) / 8);
    } else { /* too short to repay the table of field_fp_pow */
        for (int i = count - 1; i >= 0; i--) {
            field_fp product;
            field_fp_sqr(&power, &power);
            field_fp_mul(&product, &power, g);
            field_fp_select(&power, &power, &product, (uint32_t)mask_of_bit(bits[i]));
        }
    }
    field_fp_mul(r, r, &power);
}

/* Find the k bits of the x with h * g_k^x = 1, where the order of h divides 2^k.
 * Solving for each half in turn takes about k*log2(k) products, where Tonelli and Shanks's
 * bit-by-bit method takes k^2/2. */
static void logarithm(uint8_t *bits, const field_fp *h, int k) {
    if (k <= LEAF_BITS) {
        limb x = 0;
        for (limb guess = 1; guess < (limb)1 << k; guess++)
            x |= guess & field_fp_is_equal(h, &LEAVES[guess << (LEAF_BITS - k)]);
        for (int i = 0; i < k; i++)
            bits[i] = (uint8_t)(x >> i & 1);
        return;
    }
    int low = k >> 1, high = k - low;
    field_fp part;
    square_repeatedly(&part, h, high);
    logarithm(bits, &part, low);
    part = *h;
    multiply_by_power(&part, generator(k), bits, low);
    logarithm(bits + low, &part, high);
}

#endif

/* For a non-zero square a, r^2 * a = 1. If p = 3 mod 4 and a is no square, r^2 * a = -1. */
static void inverse_root(field_fp *r, const field_fp *a) {
    chain_power(r, a);
#if LOG_BITS
    /* r^2 * a = a^q has an order dividing 2^(e-1), and a power of g_e^2 cancels it. */
    field_fp error;
    uint8_t bits[LOG_BITS];
    field_fp_sqr(&error, r);
    field_fp_mul(&error, &error, a);
    logarithm(bits, &error, LOG_BITS);
    multiply_by_power(r, generator(LOG_BITS + 1), bits, LOG_BITS);
#endif
}

static uint32_t is_odd(const field_fp *a) {
    uint8_t bytes[FIELD_FP_BYTES];
    field_fp_encode(bytes, a);
    return (uint32_t)mask_of_bit(bytes[0]);
}

uint32_t field_fp_sqrt(field_fp *r, const field_fp *a) {
    field_fp root, other;
    inverse_root(&root, a);
    field_fp_mul(&root, &root, a);
    field_fp_sqr(&other, &root);
    uint32_t valid = field_fp_is_equal(&other, a);
    field_fp_neg(&other, &root);
    field_fp_select(&root, &root, &other, is_odd(&root));
    field_fp_select(r, &ZERO.re, &root, valid);
    return valid;
}

/* For a root x + y*i, the numbers (re + n)/2 and (re - n)/2 are x^2 and i^2 * y^2 in some order,
 * where n^2 is the norm. Just one is a square in Fp, and 2xy = im gives the other coordinate. */
uint32_t field_fp2_sqrt(field_fp2 *r, const field_fp2 *a) {
    field_fp n, half_sum, inverse, found, partner;
    field_fp2 root, other;
    norm(&n, a);
    inverse_root(&inverse, &n);
    field_fp_mul(&n, &n, &inverse);
    /* If im = 0 then n is re or -re, and the second would lose everything. */
    field_fp_select(&n, &n, &a->re, field_fp_is_zero(&a->im));
    field_fp_add(&half_sum, &a->re, &n);
    field_fp_half(&half_sum, &half_sum);

#if NON_RESIDUE == -1
    inverse_root(&inverse, &half_sum);
    field_fp_mul(&found, &half_sum, &inverse);
    field_fp_sqr(&n, &found);
    uint32_t found_x = field_fp_is_equal(&n, &half_sum);
#else
    uint32_t found_x = field_fp_is_square(&half_sum);
    times_non_residue(&n, &half_sum);
    field_fp_select(&n, &n, &half_sum, found_x);
    inverse_root(&inverse, &n);
    field_fp_mul(&found, &half_sum, &inverse);
#endif
    /* Now 1/x = inverse, or 1/y = i^2 * inverse. */
    field_fp_mul(&partner, &a->im, &inverse);
    field_fp_half(&partner, &partner);
    times_non_residue(&n, &partner);
    field_fp_select(&root.re, &n, &found, found_x);
    field_fp_select(&root.im, &found, &partner, found_x);

    field_fp2_sqr(&other, &root);
    uint32_t valid = field_fp2_is_equal(&other, a);
    uint32_t negate = is_odd(&root.re) | (field_fp_is_zero(&root.re) & is_odd(&root.im));
    field_fp2_neg(&other, &root);
    field_fp2_select(&root, &root, &other, negate);
    field_fp2_select(r, &ZERO, &root, valid);
    return valid;
}
