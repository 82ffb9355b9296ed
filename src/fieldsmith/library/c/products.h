/* Products by columns, for the methods that divide. Every index and every test here is public.
 * Indices are halved by shifts: for a signed division, a compiler may call its library. */
#ifndef FIELD_PRODUCTS_H
#define FIELD_PRODUCTS_H

#include "field_limbs.h"

/* The sum of a column of word products. It never reaches three full limbs. */
#ifdef ADD_CARRY
typedef struct {
    limb low, middle, high;
} column;

HELPER void add_double(column *c, double_limb x) {
    limb carry = 0;
    c->low = add_carry((limb)x, c->low, &carry);
    c->middle = add_carry((limb)(x >> LIMB_BITS), c->middle, &carry);
    c->high = add_carry(c->high, 0, &carry);
#ifdef __clang__
    /* Without this barrier, clang does a column's multiplications first and spills the results. */
    __asm__ volatile("" : "+r"(c->low), "+r"(c->middle), "+r"(c->high));
#endif
}

HELPER void add_column(column *c, column x) {
    add_double(c, (double_limb)x.middle << LIMB_BITS | x.low);
    c->high += x.high;
}

/* Remove and return the lowest limb. */
HELPER limb next_limb(column *c) {
    limb low = c->low;
    *c = (column){c->middle, c->high, opaque(0)}; /* adding a carry to a known 0 takes longer */
    return low;
}
#else
/* Low and high halves are summed apart: comparing double limbs for a carry may be a branch. */
typedef struct {
    double_limb low, high;
} column;

/* Without a long multiplier each sum is hidden. The optimiser would turn repeated additions into a
 * product of double limbs, and the carry out of two single limbs into a comparison. */
HELPER double_limb opaque_sum(double_limb x) {
#if MULTIPLIER < 2 && defined(__GNUC__)
    limb low = (limb)x, high = (limb)(x >> LIMB_BITS);
    __asm__ volatile("" : "+r"(low), "+r"(high));
    return (double_limb)high << LIMB_BITS | low;
#elif MULTIPLIER < 2
    volatile double_limb hidden = x;
    return hidden;
#else
    return x;
#endif
}

HELPER void add_column(column *c, column x) {
    c->low = opaque_sum(c->low) + x.low;
    c->high = opaque_sum(c->high) + x.high;
}

HELPER void add_double(column *c, double_limb x) {
    add_column(c, (column){(limb)x, opaque_carry((limb)(x >> LIMB_BITS))});
}

HELPER limb next_limb(column *c) {
    limb low = (limb)c->low;
    *c = (column){c->high + opaque_carry((limb)(c->low >> LIMB_BITS)), 0};
    return low;
}
#endif

/* Add column k of a*b, for operands of n limbs. */
HELPER void product_column(column *c, const limb *a, const limb *b, int n, int k) {
    const int end = k < n ? k + 1 : n;
    UNROLLED
    for (int i = k < n ? 0 : k - n + 1; i < end; i++)
        add_double(c, double_product(a[i], b[k - i]));
}

/* Add column k of a^2, computing each product of two different limbs once. */
HELPER void square_column(column *c, const limb *a, int n, int k) {
    column half = {0};
    UNROLLED
    for (int i = k < n ? 0 : k - n + 1; i < (k + 1) >> 1; i++)
        add_double(&half, double_product(a[i], a[k - i]));
    add_column(c, half);
    add_column(c, half);
    if ((k & 1) == 0)
        add_double(c, double_product(a[k >> 1], a[k >> 1]));
}

/* w = a*b, or a^2 if b is NULL. */
HELPER void by_columns(limb *w, const limb *a, const limb *b, int n) {
    column c = {0};
    UNROLLED
    for (int k = 0; k < 2 * n - 1; k++) {
        if (b)
            product_column(&c, a, b, n, k);
        else
            square_column(&c, a, n, k);
        w[k] = next_limb(&c);
    }
    w[2 * n - 1] = next_limb(&c);
}

#if STRAIGHT_LINE

HELPER void product(limb *w, const limb *a, const limb *b) {
    by_columns(w, a, b, LIMBS);
}

#elif !THREE_DIGITS

enum { KARATSUBA_LIMBS = 40 };

/* x += y or x -= y, for x of n limbs and y of m <= n. The caller knows that the result fits. */
static void accumulate(limb *x, int n, const limb *y, int m, int subtract) {
    limb carry = subtract ? sub_limbs(x, x, y, m) : add_limbs(x, x, y, m);
    for (int i = m; i < n; i++)
        x[i] = subtract ? sub_borrow(x[i], 0, &carry) : add_carry(x[i], 0, &carry);
}

/* The sum of a's low h limbs and its other n - h, in h + 1 limbs. */
static void add_halves(limb *sum, const limb *a, int n, int h) {
    for (int i = 0; i < h; i++)
        sum[i] = a[i];
    sum[h] = 0;
    accumulate(sum, h + 1, a + h, n - h, 0);
}

/* w = a*b, or a^2 if b is NULL. A level takes 4(h + 1) <= 2n + 6 limbs of scratch. */
static void karatsuba(limb *w, const limb *a, const limb *b, int n, limb *scratch) {
    if (n < KARATSUBA_LIMBS) {
        by_columns(w, a, b, n);
        return;
    }
    int h = (n + 1) >> 1;
    limb *a_sum = scratch, *b_sum = a_sum + h + 1, *middle = b_sum + h + 1;
    scratch = middle + 2 * h + 2;
    add_halves(a_sum, a, n, h);
    if (b)
        add_halves(b_sum, b, n, h);
    karatsuba(middle, a_sum, b ? b_sum : NULL, h + 1, scratch);
    karatsuba(w, a, b, h, scratch);
    karatsuba(w + 2 * h, a + h, b ? b + h : NULL, n - h, scratch);
    accumulate(middle, 2 * h + 2, w, 2 * h, 1);
    accumulate(middle, 2 * h + 2, w + 2 * h, 2 * (n - h), 1);
    accumulate(w + h, 2 * n - h, middle, 2 * h + 1, 0);
}

static MAYBE_UNUSED void product(limb *w, const limb *a, const limb *b) {
    /* The sizes go n, n/2 + 1.5, ... for at most five levels: under 4n + 12 limbs for each. */
    limb scratch[4 * LIMBS + 60];
    karatsuba(w, a, b, LIMBS, scratch);
}

#endif
#endif
