#include "detect/breed.h"

#include "device/grid.h"

enum {
    LARGEST_STEP = 20
};

/* A bit a tap: none, halves, a diagonal, the centre, and the outer columns and rows. */
static const uint16_t SHAPES[] = {0, 0, 0x3333, 0x00ff, 0x137f, 0x0660, 0x1111, 0x000f};

static int random_from(Random *random, int low, int high) {
    return low + (int)random_below(random, high - low + 1);
}

/* Small steps are the likeliest. */
static int random_step(Random *random) {
    const int forward = random_from(random, 0, LARGEST_STEP);
    return forward - random_from(random, 0, LARGEST_STEP);
}

static void set_interval(tc_tap *tap, int low, int high) {
    tap->low = (uint8_t)larger(0, smaller(low, UINT8_MAX + 1 - LEAST_INTERVAL));
    tap->high = (uint8_t)smaller(UINT8_MAX, larger(high, tap->low + LEAST_INTERVAL - 1));
}

static tc_tap random_tap(Random *random) {
    const int centre = random_from(random, 0, UINT8_MAX);
    const int reach = random_from(random, LEAST_INTERVAL / 2, 80);
    tc_tap tap = {.weight = 2};
    set_interval(&tap, centre - reach, centre + reach);
    return tap;
}

tc_detector breed_founder(Random *random) {
    const int shape = SHAPES[random_below(random, sizeof SHAPES / sizeof *SHAPES)];
    tc_tap sides[2];
    sides[0] = random_tap(random);
    sides[1] = random_tap(random);
    tc_detector detector = {.threshold = (int8_t)random_from(random, 16, 31)};
    for (int i = 0; i < TC_DETECTOR_TAPS; i++)
        detector.taps[i] = sides[shape >> i & 1];
    return detector;
}

/* Taps that have one interval move together, so that the detector keeps its shape. */
static void move_interval(Random *random, tc_detector *detector, tc_tap old) {
    const int low = old.low + random_step(random);
    const int high = old.high + random_step(random);
    for (tc_tap *tap = detector->taps; tap < detector->taps + TC_DETECTOR_TAPS; tap++)
        if (tap->low == old.low && tap->high == old.high)
            set_interval(tap, low, high);
}

static int8_t nudged(Random *random, int value, int bound) {
    const int step = random_from(random, -2, 1);
    return (int8_t)larger(-bound, smaller(value + step + (step >= 0), bound));
}

static void mutate_once(Random *random, tc_detector *detector) {
    tc_tap *tap = &detector->taps[random_below(random, TC_DETECTOR_TAPS)];
    const int choice = random_from(random, 0, 9);
    if (choice < 4)
        move_interval(random, detector, *tap);
    else if (choice < 6)
        detector->threshold =
            nudged(random, detector->threshold, TC_DETECTOR_TAPS * TC_MOST_TAP_WEIGHT);
    else if (choice < 8)
        tap->weight = nudged(random, tap->weight, TC_MOST_TAP_WEIGHT);
    else if (choice < 9)
        *tap = detector->taps[random_below(random, TC_DETECTOR_TAPS)];
    else
        *tap = random_tap(random);
}

tc_detector breed_mutant(Random *random, const tc_detector *parent) {
    if (random_below(random, 4) == 0)
        return breed_founder(random);
    tc_detector child = *parent;
    do
        mutate_once(random, &child);
    while (random_below(random, 2));
    return child;
}
