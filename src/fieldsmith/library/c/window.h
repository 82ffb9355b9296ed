/* POWER, on the type HELD with the functions ON_HELD(name). Its r must hold 1 at the start. */

/* Four bits at a time. Every entry of the table is read each time. */
HELPER void POWER(HELD *r, const HELD *a, const uint8_t *bytes, size_t size) {
    enum { COUNT = sizeof(HELD) / sizeof(limb) };
    union {
        HELD element;
        limb limbs[COUNT];
    } table[16], factor;
    table[0].element = *r;
    for (int i = 1; i < 16; i++)
        ON_HELD(mul)(&table[i].element, &table[i - 1].element, a);
    while (size--) {
        for (int shift = 4; shift >= 0; shift -= 4) {
            limb digit = (limb)(bytes[size] >> shift) & 15;
            for (int k = 0; k < COUNT; k++)
                factor.limbs[k] = 0;
#if LIMB_BITS == 64 /* four entries at once save stores, and cost flash */
            for (limb i = 0; i < 16; i += 4) {
                limb masks[4];
                for (limb j = 0; j < 4; j++)
                    masks[j] = mask_if_zero(opaque(i + j) ^ digit);
                for (int k = 0; k < COUNT; k++)
                    factor.limbs[k] |=
                        (table[i].limbs[k] & masks[0]) | (table[i + 1].limbs[k] & masks[1]) |
                        (table[i + 2].limbs[k] & masks[2]) | (table[i + 3].limbs[k] & masks[3]);
            }
#else
            for (limb i = 0; i < 16; i++) {
                const limb mask = mask_if_zero(opaque(i) ^ digit);
                for (int k = 0; k < COUNT; k++)
                    factor.limbs[k] |= table[i].limbs[k] & mask;
            }
#endif
            for (int i = 0; i < 4; i++)
                ON_HELD(sqr)(r, r);
            ON_HELD(mul)(r, r, &factor.element);
        }
    }
}

#undef POWER
#undef HELD
#undef ON_HELD
