/* Inversion and the Legendre symbol by Bernstein and Yang's divsteps, started at delta = 1/2.
 *
 * For 0 <= g <= f <= 2^b, g is 0 after n steps whenever 4096n >= 9437b + 1. That is the theorem
 * DIVSTEP_ENDTOEND_BITS_SIMPLE of HOL Light's Divstep library. DIVSTEPS is such an n.
 *
 * Right shifts of negative numbers are taken to be arithmetic, and conversions to wrap.
 */
#include "field_limbs.h"

enum { STEPS = LIMB_BITS - 2 };
#define DIGIT_MASK (((limb)1 << STEPS) - 1)

/* Where instructions choose by the flags, a step takes half as many. The compiler is not asked for
 * them, since it may give a branch instead. */
#if LIMB_BITS == 64 && defined(__GNUC__) && defined(__x86_64__)
#define BY_FLAGS 1
#define TEST_AND_MOVE                                                                              \
    "test {%7, %6|%6, %7}; cmovz {%3, %0|%0, %3}; cmovz {%4, %1|%1, %4}; cmovz {%5, %2|%2, %5}"
#define BIT_CONSTRAINT "er"
#elif LIMB_BITS == 64 && defined(__GNUC__) && defined(__aarch64__)
#define BY_FLAGS 1
#define TEST_AND_MOVE "tst %6, %7\ncsel %0, %3, %0, eq\ncsel %1, %4, %1, eq\ncsel %2, %5, %2, eq"
#define BIT_CONSTRAINT "Lr"
#else
#define BY_FLAGS 0
#endif

/* Beside such steps the loops before and after them count too. Elsewhere they save flash. */
#if BY_FLAGS
#define SOMETIMES_UNROLLED UNROLLED
#else
#define SOMETIMES_UNROLLED
#endif

/* A signed number in radix 2^STEPS. Only the top digit may be negative. */
typedef struct {
    signed_limb digits[DIGITS];
} number;

/* A batch of steps takes (f, g) to (u*f + v*g, q*f + r*g) / 2^STEPS.
 * |u| + |v| and |q| + |r| are at most 2^STEPS. */
typedef struct {
    signed_limb u, v, q, r;
} matrix;

static void to_digits(number *r, const limb *a) {
    SOMETIMES_UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        const unsigned bit = (unsigned)i * STEPS, at = bit / LIMB_BITS, shift = bit % LIMB_BITS;
        limb digit = at < LIMBS ? a[at] >> shift : 0;
        if (shift > 2 && at + 1 < LIMBS)
            digit |= a[at + 1] << (LIMB_BITS - shift);
        r->digits[i] = (signed_limb)(digit & DIGIT_MASK);
    }
}

static void to_limbs(limb *r, const number *a) {
    for (int i = 0; i < LIMBS; i++)
        r[i] = 0;
    SOMETIMES_UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        const unsigned bit = (unsigned)i * STEPS, at = bit / LIMB_BITS, shift = bit % LIMB_BITS;
        if (at < LIMBS)
            r[at] |= (limb)a->digits[i] << shift;
        if (shift > 2 && at + 1 < LIMBS)
            r[at + 1] |= (limb)a->digits[i] >> (LIMB_BITS - shift);
    }
}

/* The lowest limbs of f and g, of which each step spoils one more bit from the top, and
 * zeta = -(delta + 1/2), which is negative just when delta > 0. */
typedef struct {
    limb f, g, zeta;
} state;

/* A step's decisions, as masks. */
typedef struct {
    limb positive, odd, swap;
} choice;

/* If g is odd, add f to it; or, if also delta > 0, subtract f and let f become the old g. */
HELPER void mix(limb *f, limb *g, choice c) {
    limb addend = (*f ^ c.positive) & c.odd, differing = *f ^ *g;
    *g = opaque(*g - c.swap) + addend;
    *f ^= differing & c.swap;
}

HELPER choice step(state *s) {
    choice c = {sign_mask(s->zeta), mask_of_bit(s->g), 0};
    c.swap = opaque(c.positive & c.odd);
    s->zeta = (s->zeta ^ c.swap) - 1;
    mix(&s->f, &s->g, c);
    s->g >>= 1;
    return c;
}

/* Take a column of the matrix through a step. It doubles f's entry rather than halve g's. */
HELPER void follow(limb *upper, limb *lower, choice c) {
    mix(upper, lower, c);
    *upper <<= 1;
}

/* a*x + b*y, modulo the limb. */
HELPER signed_limb low_dot(signed_limb a, signed_limb x, signed_limb b, signed_limb y) {
    return (signed_limb)(low_product((limb)a, (limb)x) + low_product((limb)b, (limb)y));
}

/* The steps of m, then those of h. */
HELPER matrix composed(matrix h, matrix m) {
    return (matrix){low_dot(h.u, m.u, h.v, m.q), low_dot(h.u, m.v, h.v, m.r),
                    low_dot(h.q, m.u, h.r, m.q), low_dot(h.q, m.v, h.r, m.r)};
}

#if BY_FLAGS

enum { THIRD = 20, INVERSION_STEPS = 3 * THIRD };

/* a if the word has that bit, else b. */
HELPER state by_bit(limb word, limb bit, state a, state b) {
    __asm__(TEST_AND_MOVE
            : "+&r"(a.g), "+&r"(a.zeta), "+r"(a.f)
            : "r"(b.g), "r"(b.zeta), "r"(b.f), "r"(word), BIT_CONSTRAINT(bit)
            : "cc");
    return a;
}

/* The steps are taken on f - 2^41 and g - 2^62, for the low 20 bits of f and g. That leaves
 * x - 2^21*u - 2^42*v with |x| < 2^20, and likewise q and r. Neither number outgrows 2^62, and f is
 * odd, so their sum fits. g's parity is read before the halving, which saves a cycle. */
HELPER matrix third_of_batch(state *s) {
    const limb low = ((limb)1 << THIRD) - 1, entry = 2 * low + 1;
    const limb f = s->f, g = s->g, bias = low + 1 + (low << 21) + (low << 42);
    state x = {(f & low) - ((limb)1 << 41), (g & low) - ((limb)1 << 62), s->zeta};
    limb twice_g = g << 1;
    UNROLLED
    for (int i = 0; i < THIRD; i++) {
        const state even = {x.f, x.g, x.zeta - 1}, swapped = {x.g, 0 - x.f, (limb)-2 - x.zeta};
        state odd = by_bit(x.zeta, 1 << 30, swapped, (state){x.f, x.f, even.zeta});
        odd.g += x.g;
        x = by_bit(twice_g, 2, odd, even);
        twice_g = x.g;
        x.g = (limb)((signed_limb)x.g >> 1);
    }
    const limb uv = bias - x.f, qr = bias - x.g;
    const matrix m = {(signed_limb)((uv >> 21 & entry) - low), (signed_limb)((uv >> 42) - low),
                      (signed_limb)((qr >> 21 & entry) - low), (signed_limb)((qr >> 42) - low)};
    s->f = (low_product((limb)m.u, f) + low_product((limb)m.v, g)) >> THIRD;
    s->g = (low_product((limb)m.q, f) + low_product((limb)m.r, g)) >> THIRD;
    s->zeta = x.zeta;
    return m;
}

/* Two steps short of STEPS, so its matrix is scaled by 4. */
HELPER matrix short_batch(state *s) {
    matrix m = {4, 0, 0, 4};
    UNROLLED
    for (int i = 0; i < 3; i++)
        m = composed(third_of_batch(s), m);
    return m;
}

#else

enum { INVERSION_STEPS = STEPS };

/* Half a batch, with each row of the matrix packed in one limb. After n steps the entries lie in
 * (-2^n, 2^n]: only a starting row that has just been doubled reaches that size. */
HELPER matrix half_batch(state *s) {
    enum { HALF = LIMB_BITS / 2 };
    const limb low_half = ((limb)1 << HALF) - 1, bias = low_half >> 1;
    limb uv = 1, qr = (limb)1 << HALF;
    UNROLLED
    for (int i = 0; i < STEPS / 2; i++)
        follow(&uv, &qr, step(s));
    uv += bias << HALF | bias;
    qr += bias << HALF | bias;
    return (matrix){(signed_limb)((uv & low_half) - bias), (signed_limb)((uv >> HALF) - bias),
                    (signed_limb)((qr & low_half) - bias), (signed_limb)((qr >> HALF) - bias)};
}

HELPER matrix batch(state *s) {
    matrix m = {1, 0, 0, 1};
    for (int i = 0; i < 2; i++)
        m = composed(half_batch(s), m);
    return m;
}

#endif

/* (x, y) = (u*x + v*y + j*p, q*x + r*y + k*p) / 2^STEPS, where the divisions are exact. */
HELPER void apply(number *x, number *y, const matrix *m, signed_limb j, signed_limb k) {
    signed_double_limb new_x = 0, new_y = 0;
    UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        signed_limb xi = x->digits[i], yi = y->digits[i];
        new_x +=
            signed_product(m->u, xi) + signed_product(m->v, yi) + signed_product(j, P_DIGITS[i]);
        new_y +=
            signed_product(m->q, xi) + signed_product(m->r, yi) + signed_product(k, P_DIGITS[i]);
        if (i > 0) {
            x->digits[i - 1] = (signed_limb)opaque((limb)new_x & DIGIT_MASK);
            y->digits[i - 1] = (signed_limb)opaque((limb)new_y & DIGIT_MASK);
        }
        new_x >>= STEPS;
        new_y >>= STEPS;
    }
    x->digits[DIGITS - 1] = (signed_limb)new_x;
    y->digits[DIGITS - 1] = (signed_limb)new_y;
}

HELPER limb is_negative(const number *a) {
    return sign_mask((limb)a->digits[DIGITS - 1]);
}

/* The j that makes u*d + v*e + j*p a multiple of 2^STEPS, and keeps the quotient in (-2p, p).
 * Adding p to d and e where negative puts them in (-p, p), so the sum is within 2^STEPS * p of
 * zero; then less than 2^STEPS * p is taken away. */
HELPER signed_limb multiple_of_p(signed_limb u, signed_limb v, const number *d, const number *e) {
    limb j = ((limb)u & is_negative(d)) + ((limb)v & is_negative(e));
    limb low = (limb)low_dot(u, d->digits[0], v, e->digits[0]);
    return (signed_limb)opaque(j - ((j - low_product(low, QUOTIENT_FACTOR)) & DIGIT_MASK));
}

/* a = a, or -a if `negate`; plus p if a was negative. */
static void adjust(number *a, limb negate) {
    limb negative = is_negative(a);
    signed_limb carry = 0;
    SOMETIMES_UNROLLED
    for (int i = 0; i < DIGITS; i++) {
        limb digit = (limb)a->digits[i] + ((limb)P_DIGITS[i] & negative);
        carry += (signed_limb)((digit ^ negate) - negate);
        a->digits[i] = i < DIGITS - 1 ? (signed_limb)((limb)carry & DIGIT_MASK) : carry;
        carry >>= STEPS;
    }
}

HELPER limb lowest_limb(const number *a) {
    return (limb)a->digits[0] | (limb)a->digits[1] << STEPS;
}

static void start(number *f, number *g, const field_fp *a) {
    limb value[LIMBS];
    canonical(value, a);
    to_digits(f, P);
    to_digits(g, value);
}

/* d*a = f*R^2 and e*a = g*R^2 modulo p throughout, for the limbs a. At the end f is 1 or -1, and
 * R^2/a is the inverse in Montgomery form. If a is 0, d stays 0. For plain integers, R is 1. */
void field_fp_inv(field_fp *r, const field_fp *a) {
    number f, g, d = {{0}}, e;
    state s = {0, 0, (limb)-1};
    start(&f, &g, a);
#if MONTGOMERY
    to_digits(&e, R_SQUARED.limbs);
#else
    to_digits(&e, ONE.limbs);
#endif
    for (int taken = 0; taken < DIVSTEPS; taken += INVERSION_STEPS) {
        s.f = (limb)f.digits[0];
        s.g = (limb)g.digits[0];
#if BY_FLAGS
        matrix m = short_batch(&s);
#else
        matrix m = batch(&s);
#endif
        apply(&f, &g, &m, 0, 0);
        apply(&d, &e, &m, multiple_of_p(m.u, m.v, &d, &e), multiple_of_p(m.q, m.r, &d, &e));
    }
    adjust(&d, is_negative(&f));
    adjust(&d, 0);
    to_limbs(r->limbs, &d);
}

/* 1/a modulo the limb, for an odd a. Each of Newton's steps doubles the bits that are right. */
HELPER limb low_inverse(limb a) {
    limb inverse = (a + a + a) ^ 2;
    for (int bits = 5; bits < LIMB_BITS; bits *= 2)
        inverse = low_product(inverse, 2 - low_product(a, inverse));
    return inverse;
}

/* The u of u*f + v*g = x * 2^STEPS, from the lowest limbs before a batch and x's lowest two bits.
 * The equation modulo the limb decides it, since |u| is at most 2^STEPS. */
HELPER signed_limb first_entry(limb x, limb v, limb g, limb inverse_of_f) {
    return (signed_limb)opaque(low_product((x << STEPS) - low_product(v, g), inverse_of_f));
}

/* What the steps have done to the Jacobi symbol (g | |f|). */
typedef struct {
    limb flips; /* by reciprocity and by halving, in bit 1 */
    limb turns; /* changes of f's sign */
} tally;

/* A batch that counts the changes of v's sign as turns. */
HELPER matrix counting_batch(state *s, tally *t) {
    const limb old_g = s->g, inverse = low_inverse(s->f);
    limb v = 0, r = 1;
    for (int i = 0; i < STEPS; i++) {
        /* (g | f) = (-f | g), unless f = 1 and g = 3 modulo 4. */
        limb flip_on_swap = ~s->f & s->g, old_v = v;
        choice c = step(s);
        /* (2 | f) = -1 for f = 3 or 5 modulo 8. The last step still has three bits of f. */
        t->flips ^= (flip_on_swap & c.swap) ^ s->f ^ (s->f >> 1);
        follow(&v, &r, c);
        t->turns += (v ^ old_v) >> (LIMB_BITS - 1);
    }
    return (matrix){first_entry(s->f, v, old_g, inverse), (signed_limb)v,
                    first_entry(s->g, r, old_g, inverse), (signed_limb)r};
}

/* The true count, from one that may be 1 short. It is odd just when f is negative. */
HELPER limb true_turns(limb turns, const number *f) {
    return turns + ((turns ^ is_negative(f)) & 1);
}

/* Reciprocity for signed numbers flips the symbol once more each time that f turns negative,
 * which the lowest limbs do not show. But every step turns the row (u, v) the same way, by less
 * than half a circle, so in a batch f changes sign as often as v does or once more, and f's last
 * sign tells which. This follows Hamburg's "Computing the Jacobi symbol using Bernstein-Yang".
 * R is a square, so the limbs have the same symbol as the element. */
uint32_t field_fp_is_square(const field_fp *a) {
    number f, g;
    state s = {0, 0, (limb)-1};
    tally t = {0, 0};
    start(&f, &g, a);
    for (int taken = 0; taken < DIVSTEPS; taken += STEPS) {
        t.turns = true_turns(t.turns, &f);
        s.f = lowest_limb(&f);
        s.g = lowest_limb(&g);
        matrix m = counting_batch(&s, &t);
        apply(&f, &g, &m, 0, 0);
    }
    /* f began positive, so it turned negative (turns + 1)/2 times. */
    const limb is_minus_one = mask_of_bit((t.flips ^ (true_turns(t.turns, &f) + 1)) >> 1);
    return (uint32_t)~is_minus_one | field_fp_is_zero(a);
}
