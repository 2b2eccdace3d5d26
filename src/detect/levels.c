#include "detect/levels.h"

#include "device/grid.h"

enum {
    GREYS = UINT8_MAX + 1,
    GROUND = 130, /* muscle, in the usual window; a darker patch is lifted no further */
    RUNG_STEP = 15,
    LEVELLED = 180,
    GAUGE_INSET = 1 /* a gauge reads one pixel of each window, this far from its corner */
};

static int grey_of_rung(int rung) {
    return GROUND + rung * RUNG_STEP;
}

/* It never falls, and what the window clipped stays clipped. */
static void make_curve(int level, uint8_t curve[GREYS]) {
    for (int grey = 0; grey < UINT8_MAX; grey++)
        curve[grey] = (uint8_t)smaller(grey * LEVELLED / grey_of_rung(level), UINT8_MAX);
    curve[UINT8_MAX] = UINT8_MAX;
}

static int level_of(const uint8_t *patch, int side) {
    const int windows = side - TC_DETECTOR_SIDE + 1;
    int counts[GREYS] = {0};
    for (int y = GAUGE_INSET; y < GAUGE_INSET + windows; y++)
        for (int x = GAUGE_INSET; x < GAUGE_INSET + windows; x++)
            counts[patch[y * side + x]]++;
    int grey = UINT8_MAX;
    for (int reaching = counts[grey]; !level_is_reached(reaching, side);)
        reaching += counts[--grey];
    return larger(grey - GROUND, 0) / RUNG_STEP;
}

_Static_assert((UINT8_MAX - GROUND) / RUNG_STEP == RUNGS, "the ladder ends below white");

void level_patch(const uint8_t *patch, int side, uint8_t *levelled) {
    uint8_t curve[GREYS];
    make_curve(level_of(patch, side), curve);
    for (int i = 0; i < side * side; i++)
        levelled[i] = curve[patch[i]];
}

tc_detector level_gauge(int rung) {
    tc_detector gauge = {0};
    gauge.taps[GAUGE_INSET * (TC_DETECTOR_SIDE + 1)] =
        (tc_tap){(uint8_t)grey_of_rung(rung), UINT8_MAX, 1};
    return gauge;
}

tc_detector level_detector(const tc_detector *detector, int level) {
    uint8_t curve[GREYS];
    make_curve(level, curve);
    tc_detector moved = *detector;
    for (tc_tap *tap = moved.taps; tap < moved.taps + TC_DETECTOR_TAPS; tap++) {
        uint8_t low = 0;
        uint8_t high = UINT8_MAX;
        while (curve[low] < tap->low)
            low++;
        while (curve[high] > tap->high)
            high--;
        *tap = low <= high ? (tc_tap){low, high, tap->weight} : (tc_tap){0};
    }
    return moved;
}
