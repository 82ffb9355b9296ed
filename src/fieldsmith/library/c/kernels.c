/* Addition and multiplication for the methods that divide. Each has a wide product and a reduction,
 * and sums of products are reduced once. */
#include "field_limbs.h"
#include "field_products.h"

#if !THREE_DIGITS

void field_fp_add(field_fp *r, const field_fp *a, const field_fp *b) {
    limb sum[LIMBS];
    limb top = add_limbs(sum, a->limbs, b->limbs, LIMBS);
    subtract_if_above(r->limbs, sum, SPARE_BITS ? 0 : top, BOUND);
}

void field_fp_sub(field_fp *r, const field_fp *a, const field_fp *b) {
    limb difference[LIMBS];
    limb borrow = sub_limbs(difference, a->limbs, b->limbs, LIMBS);
    add_masked(r->limbs, difference, BOUND, mask_of_bit(borrow));
}

#endif

void field_fp_add_lazy(field_fp *r, const field_fp *a, const field_fp *b) {
    field_fp_add(r, a, b);
}

void field_fp_sub_lazy(field_fp *r, const field_fp *a, const field_fp *b) {
    field_fp_sub(r, a, b);
}

#if THREE_DIGITS
#include "field_digit_product.h"
#else
#include "field_plain_product.h"
#endif

void field_fp_mul(field_fp *r, const field_fp *a, const field_fp *b) {
    field_fp_wide w;
    field_fp_mul_wide(&w, a, b);
    field_fp_reduce(r, &w);
}

void field_fp_sqr(field_fp *r, const field_fp *a) {
    field_fp_wide w;
    square_wide(&w, a);
    field_fp_reduce(r, &w);
}

void field_fp_sum_of_products(field_fp *r, const field_fp *a, const field_fp *b, const field_fp *c,
                              const field_fp *d) {
    field_fp_wide ab, cd;
    field_fp_mul_wide(&ab, a, b);
    field_fp_mul_wide(&cd, c, d);
    add_wide(&ab, &cd);
    field_fp_reduce(r, &ab);
}

void field_fp_difference_of_products(field_fp *r, const field_fp *a, const field_fp *b,
                                     const field_fp *c, const field_fp *d) {
    field_fp_wide ab, cd;
    field_fp_mul_wide(&ab, a, b);
    field_fp_mul_wide(&cd, c, d);
    sub_wide(&ab, &cd);
    field_fp_reduce(r, &ab);
}

void field_fp2_add(field_fp2 *r, const field_fp2 *a, const field_fp2 *b) {
    field_fp_add(&r->re, &a->re, &b->re);
    field_fp_add(&r->im, &a->im, &b->im);
}

void field_fp2_sub(field_fp2 *r, const field_fp2 *a, const field_fp2 *b) {
    field_fp_sub(&r->re, &a->re, &b->re);
    field_fp_sub(&r->im, &a->im, &b->im);
}

void field_fp2_add_lazy(field_fp2 *r, const field_fp2 *a, const field_fp2 *b) {
    field_fp_add_lazy(&r->re, &a->re, &b->re);
    field_fp_add_lazy(&r->im, &a->im, &b->im);
}

void field_fp2_sub_lazy(field_fp2 *r, const field_fp2 *a, const field_fp2 *b) {
    field_fp_sub_lazy(&r->re, &a->re, &b->re);
    field_fp_sub_lazy(&r->im, &a->im, &b->im);
}

/* x = x + i^2 * y, as add_wide. */
static void add_twisted(field_fp_wide *x, const field_fp_wide *y) {
#if NON_RESIDUE == -1
    sub_wide(x, y);
#else
    field_fp_wide multiple = *y;
    for (unsigned rest = NON_RESIDUE < 0 ? -NON_RESIDUE : NON_RESIDUE; rest; rest >>= 1) {
        if (rest & 1 && NON_RESIDUE < 0)
            sub_wide(x, &multiple);
        else if (rest & 1)
            add_wide(x, &multiple);
        if (rest > 1)
            add_wide(&multiple, &multiple);
    }
#endif
}

/* Karatsuba with lazy reduction. */
void field_fp2_mul(field_fp2 *r, const field_fp2 *a, const field_fp2 *b) {
    field_fp a_sum, b_sum;
    field_fp_wide re, im, outer;
    field_fp_add_lazy(&a_sum, &a->re, &a->im);
    field_fp_add_lazy(&b_sum, &b->re, &b->im);
    field_fp_mul_wide(&im, &a_sum, &b_sum);
    field_fp_mul_wide(&re, &a->re, &b->re);
    field_fp_mul_wide(&outer, &a->im, &b->im);
    sub_wide(&im, &re);
    sub_wide(&im, &outer);
    add_twisted(&re, &outer);
    field_fp_reduce(&r->re, &re);
    field_fp_reduce(&r->im, &im);
}

void field_fp2_sqr(field_fp2 *r, const field_fp2 *a) {
#if NON_RESIDUE == -1
    field_fp sum, difference, twice;
    field_fp_add_lazy(&sum, &a->re, &a->im);
    field_fp_add_lazy(&twice, &a->re, &a->re);
    field_fp_sub(&difference, &a->re, &a->im);
    field_fp_mul(&r->im, &twice, &a->im);
    field_fp_mul(&r->re, &sum, &difference);
#else
    field_fp2_mul(r, a, a);
#endif
}
