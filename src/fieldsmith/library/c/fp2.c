/* Fp2 = Fp(i): the functions that are not kernels. */
#include "field_limbs.h"

uint32_t field_fp2_decode(field_fp2 *r, const uint8_t *bytes) {
    field_fp2 zero, value;
    uint32_t valid = field_fp_decode(&value.re, bytes);
    valid &= field_fp_decode(&value.im, bytes + FIELD_FP_BYTES);
    field_fp2_set_small(&zero, 0);
    field_fp2_select(r, &zero, &value, valid);
    return valid;
}

void field_fp2_encode(uint8_t *bytes, const field_fp2 *a) {
    field_fp_encode(bytes, &a->re);
    field_fp_encode(bytes + FIELD_FP_BYTES, &a->im);
}

void field_fp2_set_small(field_fp2 *r, uint32_t k) {
    field_fp_set_small(&r->re, k);
    for (int i = 0; i < LIMBS; i++)
        r->im.limbs[i] = 0;
}

void field_fp2_mul_small(field_fp2 *r, const field_fp2 *a, uint32_t k) {
    field_fp_mul_small(&r->re, &a->re, k);
    field_fp_mul_small(&r->im, &a->im, k);
}

void field_fp2_neg(field_fp2 *r, const field_fp2 *a) {
    field_fp_neg(&r->re, &a->re);
    field_fp_neg(&r->im, &a->im);
}

void field_fp2_half(field_fp2 *r, const field_fp2 *a) {
    field_fp_half(&r->re, &a->re);
    field_fp_half(&r->im, &a->im);
}

void field_fp2_conj(field_fp2 *r, const field_fp2 *a) {
    for (int i = 0; i < LIMBS; i++)
        r->re.limbs[i] = a->re.limbs[i];
    field_fp_neg(&r->im, &a->im);
}

void field_fp2_mul_fp(field_fp2 *r, const field_fp2 *a, const field_fp *b) {
    field_fp factor = *b;
    field_fp_mul(&r->re, &a->re, &factor);
    field_fp_mul(&r->im, &a->im, &factor);
}

void field_fp2_sum_of_products(field_fp2 *r, const field_fp2 *a, const field_fp2 *b,
                               const field_fp2 *c, const field_fp2 *d) {
    field_fp2 cd;
    field_fp2_mul(&cd, c, d);
    field_fp2_mul(r, a, b);
    field_fp2_add(r, r, &cd);
}

void field_fp2_difference_of_products(field_fp2 *r, const field_fp2 *a, const field_fp2 *b,
                                      const field_fp2 *c, const field_fp2 *d) {
    field_fp2 cd;
    field_fp2_mul(&cd, c, d);
    field_fp2_mul(r, a, b);
    field_fp2_sub(r, r, &cd);
}

void field_fp2_inv(field_fp2 *r, const field_fp2 *a) {
    field_fp scale;
    norm(&scale, a);
    field_fp_inv(&scale, &scale);
    field_fp2_conj(r, a);
    field_fp2_mul_fp(r, r, &scale);
}

uint32_t field_fp2_is_square(const field_fp2 *a) {
    field_fp n;
    norm(&n, a);
    return field_fp_is_square(&n);
}

uint32_t field_fp2_is_zero(const field_fp2 *a) {
    return field_fp_is_zero(&a->re) & field_fp_is_zero(&a->im);
}

uint32_t field_fp2_is_equal(const field_fp2 *a, const field_fp2 *b) {
    return field_fp_is_equal(&a->re, &b->re) & field_fp_is_equal(&a->im, &b->im);
}

void field_fp2_select(field_fp2 *r, const field_fp2 *a, const field_fp2 *b, uint32_t mask) {
    field_fp_select(&r->re, &a->re, &b->re, mask);
    field_fp_select(&r->im, &a->im, &b->im, mask);
}

void field_fp2_cswap(field_fp2 *a, field_fp2 *b, uint32_t mask) {
    field_fp_cswap(&a->re, &b->re, mask);
    field_fp_cswap(&a->im, &b->im, mask);
}

#define ELEMENT field_fp2
#define FUNCTION(name) field_fp2_##name
#define VECTOR fp2v
#define ON_VECTOR(name) fp2v_##name
#include "field_powers.h"
