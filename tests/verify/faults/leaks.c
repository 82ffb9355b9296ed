/* Functions that give the right results, and leak. */
#include "lib_params.h"

void original_fp_select(lib_fp *, const lib_fp *, const lib_fp *, uint32_t);
void original_fp2_select(lib_fp2 *, const lib_fp2 *, const lib_fp2 *, uint32_t);
void original_fp_cswap(lib_fp *, lib_fp *, uint32_t);
void original_fp_inv(lib_fp *, const lib_fp *);
void original_fp_mul_small(lib_fp *, const lib_fp *, uint32_t);
void original_fp2_pow(lib_fp2 *, const lib_fp2 *, const uint8_t *, size_t);
uint32_t original_fp_decode(lib_fp *, const uint8_t *);
uint32_t original_fp_is_equal(const lib_fp *, const lib_fp *);
void original_fp_half(lib_fp *, const lib_fp *);
void original_fp_neg(lib_fp *, const lib_fp *);
void original_fp2_neg(lib_fp2 *, const lib_fp2 *);
void *memmove(void *, const void *, size_t);

static void branch_on(uint32_t secret) {
    if (secret)
        __asm__ volatile("nop");
}

static uint32_t branch_on_result(uint32_t mask) {
    branch_on(mask);
    return mask;
}

void lib_fp_cswap(lib_fp *a, lib_fp *b, uint32_t mask) {
    if (mask)
        original_fp_cswap(a, b, mask);
}

/* At the end of thousands of events. */
void lib_fp_inv(lib_fp *r, const lib_fp *a) {
    for (volatile int i = 0; i < 5000; i++)
        ;
    original_fp_inv(r, a);
    branch_on(lib_fp_is_zero(r));
}

uint32_t lib_fp_decode(lib_fp *r, const uint8_t *bytes) {
    return branch_on_result(original_fp_decode(r, bytes));
}

uint32_t lib_fp_is_equal(const lib_fp *a, const lib_fp *b) {
    return branch_on_result(original_fp_is_equal(a, b));
}

/* No sample of secrets would take this branch. */
void lib_fp_half(lib_fp *r, const lib_fp *a) {
    branch_on(a->limbs[0] * 0x9e3779b9u == 0x12345677u);
    original_fp_half(r, a);
}

void lib_fp_neg(lib_fp *r, const lib_fp *a) {
    volatile uint32_t divisor = 3;
    divisor = (uint32_t)a->limbs[0] / divisor;
    original_fp_neg(r, a);
}

/* Only where the result lies over the operand, and after a trip through the C library. */
void lib_fp2_neg(lib_fp2 *r, const lib_fp2 *a) {
    volatile size_t size = sizeof *r;
    lib_fp2 moved;
    if (r == a)
        branch_on(((lib_fp2 *)memmove(&moved, a, size))->im.limbs[0] & 4);
    original_fp2_neg(r, a);
}

/* A table lookup. */
void lib_fp_mul_small(lib_fp *r, const lib_fp *a, uint32_t k) {
    (void)((const volatile uint8_t *)P)[k % 8];
    original_fp_mul_small(r, a, k);
}

/* What optimisers make of a masked selection: a load through a chosen pointer. */
void lib_fp_select(lib_fp *r, const lib_fp *a, const lib_fp *b, uint32_t mask) {
    const lib_fp *volatile choices[2] = {a, b};
    *r = *choices[mask & 1];
}

/* The chosen pointer is only seen by the C library. */
void lib_fp2_select(lib_fp2 *r, const lib_fp2 *a, const lib_fp2 *b, uint32_t mask) {
    volatile size_t size = sizeof *r;
    memmove(r, (const char *)a + ((const char *)b - (const char *)a) * (mask & 1), size);
}

/* The chosen pointer is only seen by a function that is stubbed. */
void lib_fp2_pow(lib_fp2 *r, const lib_fp2 *a, const uint8_t *bytes, size_t size) {
    lib_fp2 unused, copies[2] = {*a, *a};
    if (size)
        lib_fp2_sqr(&unused, &copies[bytes[0] & 1]);
    original_fp2_pow(r, a, bytes, size);
}
