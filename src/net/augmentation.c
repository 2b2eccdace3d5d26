#include "net/augmentation.h"

#include <math.h>

#include "core/hash.h"
#include "core/status.h"

static bool within(float value, float most) {
    return value >= 0 && value <= most;
}

tc_status augmentation_check(const tc_augmentation *bounds) {
    REQUIRE(within(bounds->rotation, 180) && within(bounds->scale, 0.9F) &&
                within(bounds->stretch, 0.9F) && within(bounds->shift, 1),
            "augmentation takes a rotation from 0 to 180, a scale and stretch to 0.9, "
            "and a shift to 1");
    REQUIRE(within(bounds->gain, 1) && within(bounds->colour, 1) && within(bounds->offset, 1e30F),
            "augmentation takes a gain and colour from 0 to 1, and an offset of 0 or more");
    return TC_OK;
}

bool augmentation_is_active(const tc_augmentation *bounds) {
    return bounds->rotation + bounds->scale + bounds->stretch + bounds->shift + bounds->gain +
                   bounds->offset + bounds->colour >
               0 ||
           bounds->mirror || bounds->flip;
}

/* In [-bound, bound). */
static float next_within(uint64_t *key, float bound) {
    *key += 0x9e3779b97f4a7c15U;
    return bound * ((float)(hash_mix(*key) >> 40) * 0x1p-23F - 1);
}

static float next_sign(uint64_t *key, bool may_turn) {
    return next_within(key, 1) < 0 && may_turn ? -1.F : 1.F;
}

/* Reads one axis from `across` * x + `down` * y, measured from the middle of the picture. */
static void set_axis(float factors[3], float across, float down, tc_shape shape, int extent,
                     float shift) {
    factors[0] = across;
    factors[1] = down;
    factors[2] = shift * (float)extent + ((float)(extent - 1) - across * (float)(shape.width - 1) -
                                          down * (float)(shape.height - 1)) /
                                             2;
}

void augmentation_draw(const tc_augmentation *bounds, tc_shape shape, uint64_t key, Slot *slot) {
    const float angle = next_within(&key, bounds->rotation) * (float)(M_PI / 180);
    const float zoom = 1 + next_within(&key, bounds->scale);
    const float stretch = 1 + next_within(&key, bounds->stretch);
    const float across = next_sign(&key, bounds->mirror) * zoom * stretch;
    const float down = next_sign(&key, bounds->flip) * zoom / stretch;
    set_axis(slot->to_x, across * cosf(angle), -down * sinf(angle), shape, shape.width,
             next_within(&key, bounds->shift));
    set_axis(slot->to_y, across * sinf(angle), down * cosf(angle), shape, shape.height,
             next_within(&key, bounds->shift));

    const float gain = 1 + next_within(&key, bounds->gain);
    const float offset = next_within(&key, bounds->offset);
    for (int colour = 0; colour < SLOT_COLOURS; colour++) {
        slot->gains[colour] = gain * (1 + next_within(&key, bounds->colour));
        slot->offsets[colour] = offset + next_within(&key, bounds->colour);
    }
}
