/* A packed record is `count` vectors, UNIT_STRIDE words apart. Its layout gives the coordinate in
 * each lane of each, or -1. A batch has one vector for each of its `count` coordinates; if it has
 * more records than a vector has lanes, each vector is followed by another for the rest. */
#define UNIT_WORDS (UNIT_LIMBS * UNIT_LANES)
#define UNIT_GROUPS (FIELD_BATCH / UNIT_LANES)
#define UNIT_AT(r, vector, word) ((unit_word *)(r) + UNIT_STRIDE * (vector) + (word))
#define UNIT_IN(a, vector, word) ((const unit_word *)(a) + UNIT_STRIDE * (vector) + (word))
#define UNIT_FIRST_WORD(k) ((k) / UNIT_LANES * UNIT_WORDS + (k) % UNIT_LANES)

HELPER void unit_into_lanes(void *r, const field_fp *a) {
    FIELD_RUN_(field_fpxN_pack((field_fpxN *)r, a), (uint64_t (*)[UNIT_WORDS])r, 1);
}

HELPER void unit_out_of_lanes(field_fp *r, const void *a) {
    field_fpxN_unpack(r, (const field_fpxN *)a);
}

HELPER void unit_move_lane(unit_word *r, const unit_word *a) {
    for (int i = 0; i < UNIT_WORDS; i += UNIT_LANES)
        r[i] = a[i];
}

HELPER void unit_clear_lane(unit_word *r) {
    for (int i = 0; i < UNIT_WORDS; i += UNIT_LANES)
        r[i] = 0;
}

/* Every record of a batch gets this lane as one of its coordinates. */
HELPER void unit_spread_lane(unit_word *r, const unit_word *a) {
    for (int i = 0; i < UNIT_WORDS; i += UNIT_LANES) {
        const unit_pair twice = {a[i], a[i]};
        for (int k = 0; k < FIELD_BATCH; k += 2)
            *(unit_pair *)(r + i + UNIT_FIRST_WORD(k)) = twice;
    }
}

static MAYBE_UNUSED void unit_pack(void *r, const void *a, const int16_t *layout, size_t count) {
    static const field_fp zero = {{0}};
    for (size_t v = 0; v < count; v++, layout += UNIT_LANES) {
        field_fp lanes[UNIT_LANES];
        for (int k = 0; k < UNIT_LANES; k++)
            lanes[k] = layout[k] < 0 ? zero : CONST_COORDINATES(a)[layout[k]];
        unit_into_lanes(UNIT_AT(r, v, 0), lanes);
    }
}

static MAYBE_UNUSED void unit_unpack(void *r, const void *a, const int16_t *layout, size_t count) {
    for (size_t v = 0; v < count; v++, layout += UNIT_LANES) {
        field_fp lanes[UNIT_LANES];
        unit_out_of_lanes(lanes, UNIT_IN(a, v, 0));
        for (int k = 0; k < UNIT_LANES; k++)
            if (layout[k] >= 0)
                COORDINATES(r)[layout[k]] = lanes[k];
    }
}

/* `masks` has one for each lane of the `groups` vectors that follow each other. */
HELPER void unit_choose(void *r, const void *a, const void *b, const limb *masks, size_t count,
                        int groups) {
    for (size_t v = 0; v < count; v++)
        for (int k = 0; k < groups * UNIT_LANES; k += 2) {
            const unit_pair of_b = {masks[k], masks[k + 1]};
            for (int i = UNIT_FIRST_WORD(k); i < UNIT_FIRST_WORD(k) + UNIT_WORDS; i += UNIT_LANES) {
                const unit_pair x = *(const unit_pair *)UNIT_IN(a, v, i);
                const unit_pair y = *(const unit_pair *)UNIT_IN(b, v, i);
                *(unit_pair *)UNIT_AT(r, v, i) = (x & ~of_b) | (y & of_b);
            }
        }
}

HELPER void unit_exchange(void *a, void *b, const limb *masks, size_t count, int groups) {
    for (size_t v = 0; v < count; v++)
        for (int k = 0; k < groups * UNIT_LANES; k += 2) {
            const unit_pair swaps = {masks[k], masks[k + 1]};
            for (int i = UNIT_FIRST_WORD(k); i < UNIT_FIRST_WORD(k) + UNIT_WORDS; i += UNIT_LANES) {
                unit_pair *x = (unit_pair *)UNIT_AT(a, v, i), *y = (unit_pair *)UNIT_AT(b, v, i);
                const unit_pair of_x = *x, of_y = *y, change = (of_x ^ of_y) & swaps;
                *x = of_x ^ change;
                *y = of_y ^ change;
            }
        }
}

static MAYBE_UNUSED void unit_select(void *r, const void *a, const void *b, uint32_t mask,
                                     size_t count) {
    limb masks[MASK_LIMBS];
    spread_mask(masks, mask);
    unit_choose(r, a, b, masks, count, 1);
}

static MAYBE_UNUSED void unit_cswap(void *a, void *b, uint32_t mask, size_t count) {
    limb masks[MASK_LIMBS];
    spread_mask(masks, mask);
    unit_exchange(a, b, masks, count, 1);
}

/* Bit elements[c] is set if coordinate c is not zero. */
static MAYBE_UNUSED uint32_t unit_nonzeros(const void *a, const uint8_t *elements,
                                           const int16_t *layout, size_t count) {
    uint32_t bits = 0;
    for (size_t v = 0; v < count; v++, layout += UNIT_LANES) {
        limb is_zero[UNIT_LANES];
        unit_zero_lanes(is_zero, UNIT_IN(a, v, 0));
        for (int k = 0; k < UNIT_LANES; k++)
            if (layout[k] >= 0)
                bits |= ~(uint32_t)is_zero[k] & (uint32_t)1 << elements[layout[k]];
    }
    return bits;
}

static MAYBE_UNUSED void unit_batch_pack(void *r, const void *a, size_t count) {
    for (size_t c = 0; c < count; c++)
        for (size_t first = 0; first < FIELD_BATCH; first += UNIT_LANES) {
            field_fp lanes[UNIT_LANES];
            for (size_t k = 0; k < UNIT_LANES; k++)
                lanes[k] = CONST_COORDINATES(a)[(first + k) * count + c];
            unit_into_lanes(UNIT_AT(r, c, UNIT_FIRST_WORD(first)), lanes);
        }
}

static MAYBE_UNUSED void unit_batch_unpack(void *r, const void *a, size_t count) {
    for (size_t c = 0; c < count; c++)
        for (size_t first = 0; first < FIELD_BATCH; first += UNIT_LANES) {
            field_fp lanes[UNIT_LANES];
            unit_out_of_lanes(lanes, UNIT_IN(a, c, UNIT_FIRST_WORD(first)));
            for (size_t k = 0; k < UNIT_LANES; k++)
                COORDINATES(r)[(first + k) * count + c] = lanes[k];
        }
}

static MAYBE_UNUSED void unit_batch_select(void *r, const void *a, const void *b,
                                           const uint32_t *masks, size_t count) {
    limb wide[FIELD_BATCH];
    spread_masks(wide, masks);
    unit_choose(r, a, b, wide, count, UNIT_GROUPS);
}

static MAYBE_UNUSED void unit_batch_cswap(void *a, void *b, const uint32_t *masks, size_t count) {
    limb wide[FIELD_BATCH];
    spread_masks(wide, masks);
    unit_exchange(a, b, wide, count, UNIT_GROUPS);
}

/* Between a batch and a packed record, lanes only move. `count` is the packed record's. */
static MAYBE_UNUSED void unit_batch_set(void *r, size_t k, const void *a, const int16_t *layout,
                                        size_t count) {
    for (size_t v = 0; v < count; v++)
        for (size_t lane = 0; lane < UNIT_LANES; lane++, layout++)
            if (*layout >= 0)
                unit_move_lane(UNIT_AT(r, *layout, UNIT_FIRST_WORD(k)), UNIT_IN(a, v, lane));
}

static MAYBE_UNUSED void unit_batch_get(void *r, const void *a, size_t k, const int16_t *layout,
                                        size_t count) {
    for (size_t v = 0; v < count; v++)
        for (size_t lane = 0; lane < UNIT_LANES; lane++, layout++) {
            if (*layout >= 0)
                unit_move_lane(UNIT_AT(r, v, lane), UNIT_IN(a, *layout, UNIT_FIRST_WORD(k)));
            else
                unit_clear_lane(UNIT_AT(r, v, lane));
        }
}

static MAYBE_UNUSED void unit_batch_fill(void *r, const void *a, const int16_t *layout,
                                         size_t count) {
    for (size_t v = 0; v < count; v++)
        for (size_t lane = 0; lane < UNIT_LANES; lane++, layout++)
            if (*layout >= 0)
                unit_spread_lane(UNIT_AT(r, *layout, 0), UNIT_IN(a, v, lane));
}
