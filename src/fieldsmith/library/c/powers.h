/* Powers and batch inversion, for the type ELEMENT with the functions FUNCTION(name). In the vector
 * form those are VECTOR and ON_VECTOR(name). Included once for Fp and once for Fp2.
 * Pasted names: {scalar,vector}_{power}. */

#define POWER scalar_power
#define HELD ELEMENT
#define ON_HELD FUNCTION
#include "field_window.h"

#if VECTOR_FORM
#include "field_vector_form.h"

#define POWER vector_power
#define HELD VECTOR
#define ON_HELD ON_VECTOR
#include "field_window.h"
#endif

EXPORT(FUNCTION(pow))
void FUNCTION(pow)(ELEMENT *r, const ELEMENT *a, const uint8_t *bytes, size_t size) {
    ELEMENT power;
    FUNCTION(set_small)(&power, 1);
#if VECTOR_FORM
    if (field_uses_vector_form_()) {
        VECTOR base, held;
        ON_VECTOR(enter)(&base, a);
        ON_VECTOR(enter)(&held, &power);
        vector_power(&held, &base, bytes, size);
        ON_VECTOR(leave)(r, &held);
        return;
    }
#endif
    scalar_power(&power, a, bytes, size);
    *r = power;
}

/* Montgomery's trick, with each zero counted as one. r[i] first holds the product before a[i]. */
EXPORT(FUNCTION(batch_inv))
void FUNCTION(batch_inv)(ELEMENT *r, const ELEMENT *a, size_t count) {
    ELEMENT one, running, factor;
    FUNCTION(set_small)(&one, 1);
    running = one;
    for (size_t i = 0; i < count; i++) {
        r[i] = running;
        FUNCTION(select)(&factor, &a[i], &one, FUNCTION(is_zero)(&a[i]));
        FUNCTION(mul)(&running, &running, &factor);
    }
    FUNCTION(inv)(&running, &running);
    while (count--) {
        uint32_t is_zero = FUNCTION(is_zero)(&a[count]);
        FUNCTION(mul)(&r[count], &r[count], &running);
        FUNCTION(select)(&r[count], &r[count], &a[count], is_zero);
        FUNCTION(select)(&factor, &a[count], &one, is_zero);
        FUNCTION(mul)(&running, &running, &factor);
    }
}
