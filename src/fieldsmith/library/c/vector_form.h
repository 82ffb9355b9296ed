/* A large field's vector form on IFMA, in which powers and formulas stay between their products.
 * They take it if field_uses_vector_form_() says so. */
#ifndef FIELD_VECTOR_FORM_H
#define FIELD_VECTOR_FORM_H

#include "field_limbs.h"

typedef struct {
    uint64_t words[VECTOR_WORDS];
} __attribute__((aligned(64))) fpv;

typedef struct {
    fpv re, im;
} fp2v;

/* Pasted names: {fpv,fp2v}_{add,sub,mul,sqr,enter,leave}. */

int field_uses_vector_form_(void);
FIELD_KERNEL void field_fpv_enter_ifma(uint64_t *r, const field_fp *a);
FIELD_KERNEL void field_fpv_leave_ifma(field_fp *r, const uint64_t *a);
FIELD_KERNEL void field_fpv_add_ifma(uint64_t *r, const uint64_t *a, const uint64_t *b);
FIELD_KERNEL void field_fpv_sub_ifma(uint64_t *r, const uint64_t *a, const uint64_t *b);
FIELD_KERNEL void field_fpv_mul_ifma(uint64_t *r, const uint64_t *a, const uint64_t *b);
FIELD_KERNEL void field_fpv_sqr_ifma(uint64_t *r, const uint64_t *a);

HELPER void fpv_enter(fpv *r, const field_fp *a) {
    FIELD_RUN_(field_fpv_enter_ifma(r->words, a), r, FIELD_IS_SET_(a));
}

HELPER void fpv_leave(field_fp *r, const fpv *a) {
    FIELD_RUN_(field_fpv_leave_ifma(r, a->words), r, FIELD_IS_SET_(a));
}

HELPER void fpv_add(fpv *r, const fpv *a, const fpv *b) {
    FIELD_RUN_(field_fpv_add_ifma(r->words, a->words, b->words), r, 1);
}

HELPER void fpv_sub(fpv *r, const fpv *a, const fpv *b) {
    FIELD_RUN_(field_fpv_sub_ifma(r->words, a->words, b->words), r, 1);
}

HELPER void fpv_mul(fpv *r, const fpv *a, const fpv *b) {
    FIELD_RUN_(field_fpv_mul_ifma(r->words, a->words, b->words), r, 1);
}

HELPER void fpv_sqr(fpv *r, const fpv *a) {
    FIELD_RUN_(field_fpv_sqr_ifma(r->words, a->words), r, 1);
}

HELPER void fpv_select(fpv *r, const fpv *a, const fpv *b, limb of_b) {
    for (int i = 0; i < VECTOR_WORDS; i++)
        r->words[i] = (a->words[i] & ~of_b) | (b->words[i] & of_b);
}

HELPER void fp2v_enter(fp2v *r, const field_fp2 *a) {
    fpv_enter(&r->re, &a->re);
    fpv_enter(&r->im, &a->im);
}

HELPER void fp2v_leave(field_fp2 *r, const fp2v *a) {
    fpv_leave(&r->re, &a->re);
    fpv_leave(&r->im, &a->im);
}

HELPER void fp2v_add(fp2v *r, const fp2v *a, const fp2v *b) {
    fpv_add(&r->re, &a->re, &b->re);
    fpv_add(&r->im, &a->im, &b->im);
}

HELPER void fp2v_sub(fp2v *r, const fp2v *a, const fp2v *b) {
    fpv_sub(&r->re, &a->re, &b->re);
    fpv_sub(&r->im, &a->im, &b->im);
}

static MAYBE_UNUSED void fp2v_mul(fp2v *r, const fp2v *a, const fp2v *b) {
    fpv cross, term;
    fpv_add(&cross, &a->re, &a->im);
    fpv_add(&term, &b->re, &b->im);
    fpv_mul(&cross, &cross, &term);
    fpv_mul(&term, &a->im, &b->im);
    fpv_mul(&r->re, &a->re, &b->re);
    fpv_sub(&cross, &cross, &term);
    fpv_sub(&r->im, &cross, &r->re);
    for (uint32_t k = NON_RESIDUE < 0 ? -(NON_RESIDUE) : NON_RESIDUE; k; k >>= 1) {
        if (k & 1 && NON_RESIDUE < 0)
            fpv_sub(&r->re, &r->re, &term);
        else if (k & 1)
            fpv_add(&r->re, &r->re, &term);
        if (k > 1)
            fpv_add(&term, &term, &term);
    }
}

static MAYBE_UNUSED void fp2v_sqr(fp2v *r, const fp2v *a) {
#if NON_RESIDUE == -1
    fpv sum, difference, twice;
    fpv_add(&sum, &a->re, &a->im);
    fpv_sub(&difference, &a->re, &a->im);
    fpv_add(&twice, &a->re, &a->re);
    fpv_mul(&r->im, &twice, &a->im);
    fpv_mul(&r->re, &sum, &difference);
#else
    fp2v_mul(r, a, a);
#endif
}

#endif
