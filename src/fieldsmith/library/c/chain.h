/* CHAIN_POWER: r = a^((q - 1)/2), on the type HELD with the functions ON_HELD(name). */

HELPER void CHAIN_POWER(HELD *r, const HELD *a) {
    HELD slot[CHAIN_SLOTS];
    slot[0] = *a;
    for (const struct step *step = CHAIN; step->result >= 0; step++) {
        HELD *power = &slot[step->result];
        *power = slot[step->base];
        for (int i = 0; i < step->squarings; i++)
            ON_HELD(sqr)(power, power);
        if (step->factor >= 0)
            ON_HELD(mul)(power, power, &slot[step->factor]);
    }
    *r = slot[CHAIN_RESULT];
}

#undef CHAIN_POWER
#undef HELD
#undef ON_HELD
