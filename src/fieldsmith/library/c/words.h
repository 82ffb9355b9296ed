/* With add_carry, sub_borrow and low_product, these are all that the portable kernels do. */
#ifndef FIELD_WORDS_H
#define FIELD_WORDS_H

#include "field_limbs.h"

/* Where a product of limbs takes dozens of instructions, a copy for each would outgrow the flash.
 */
#if MULTIPLIER < 2 && defined(__GNUC__)
#define MULTIPLYING static __attribute__((noinline, unused))
#else
#define MULTIPLYING HELPER
#endif

/* The low limb of a*b + c + *high, which takes the other. (W - 1)^2 + 2(W - 1) is W^2 - 1. */
MULTIPLYING limb multiply_add(limb a, limb b, limb c, limb *high) {
    const double_limb sum = double_product(a, b) + c + *high;
    *high = opaque_carry((limb)(sum >> LIMB_BITS));
    return (limb)sum;
}

/* Add a*b to the three limbs of a column. */
MULTIPLYING void accumulate(limb *low, limb *middle, limb *high, limb a, limb b) {
#ifdef ADD_CARRY
    const double_limb product = double_product(a, b);
    limb carry = 0, l = add_carry((limb)product, *low, &carry);
    limb m = add_carry((limb)(product >> LIMB_BITS), *middle, &carry);
    limb h = add_carry(*high, 0, &carry);
#ifdef __clang__
    /* Without this barrier, clang does a column's multiplications first and spills the results. */
    __asm__ volatile("" : "+r"(l), "+r"(m), "+r"(h));
#endif
    *low = l, *middle = m, *high = h;
#else
    const double_limb lower = double_product(a, b) + *low;
    const double_limb upper = (double_limb)*middle + opaque_carry((limb)(lower >> LIMB_BITS));
    *low = (limb)lower;
    *middle = (limb)upper;
    *high += opaque_carry((limb)(upper >> LIMB_BITS));
#endif
}

/* Where a register holds two limbs, it is quicker to sum the products' halves apart. */
HELPER void accumulate_four(limb *low, limb *middle, limb *high, limb a, limb b, limb c, limb d,
                            limb e, limb f, limb g, limb h) {
#if LIMB_BITS == 32 && defined(__SIZEOF_INT128__) && MULTIPLIER == 2
    const double_limb w = double_product(a, b), x = double_product(c, d);
    const double_limb y = double_product(e, f), z = double_product(g, h);
    const double_limb lower = (double_limb)(limb)w + (limb)x + (limb)y + (limb)z + *low;
    const double_limb upper =
        (w >> 32) + (x >> 32) + (y >> 32) + (z >> 32) + *middle + (lower >> 32);
    *low = (limb)lower;
    *middle = (limb)upper;
    *high += (limb)(upper >> 32);
#else
    accumulate(low, middle, high, a, b);
    accumulate(low, middle, high, c, d);
    accumulate(low, middle, high, e, f);
    accumulate(low, middle, high, g, h);
#endif
}

/* The top of a new column. On x86-64, adding a carry to a known 0 takes longer. */
HELPER limb zero(void) {
#ifdef ADD_CARRY
    return opaque(0);
#else
    return 0;
#endif
}

/* Constants to multiply by. For clang, a load is quicker than an immediate of 64 bits. */
HELPER const limb *from_memory(const limb *table) {
#if defined(__clang__) && defined(ADD_CARRY)
    __asm__("" : "+r"(table));
#endif
    return table;
}

HELPER limb negated(limb a) {
    return opaque(0 - a);
}

HELPER limb masked(limb mask, limb b) {
    return mask & b;
}

#endif
