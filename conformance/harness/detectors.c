#include "harness/detectors.h"

#include "device/grid.h"
#include "reference/firings.h"

/* Often one at which a byte's arithmetic turns over. */
static int draw_bound(Random *random) {
    static const int edges[] = {0, 1, 127, 128, 129, 254, 255};
    const uint32_t choice = random_below(random, 21);
    return choice < 7 ? edges[choice] : (int)random_below(random, 256);
}

tc_detector *check_detectors(Check *check, int count) {
    tc_detector *detectors = ARENA_NEW(&check->arena, tc_detector, count);
    for (tc_detector *detector = detectors; detector < detectors + count; detector++) {
        int expected = 0;
        for (tc_tap *tap = detector->taps; tap < detector->taps + TC_DETECTOR_TAPS; tap++) {
            const int a = draw_bound(&check->random);
            const int b = draw_bound(&check->random);
            const int weight = (int)random_below(&check->random, 15) - TC_MOST_TAP_WEIGHT;
            *tap = (tc_tap){(uint8_t)smaller(a, b), (uint8_t)larger(a, b), (int8_t)weight};
            expected += weight * (tap->high - tap->low + 1);
        }
        detector->threshold = (int8_t)(expected / 256);
    }
    return detectors;
}

uint8_t *check_bytes(Check *check, size_t count) {
    uint8_t *bytes = ARENA_NEW(&check->arena, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_word(&check->random);
    return bytes;
}

tc_status check_firings(const tc_detector *detectors, int count, const tc_patches *patches,
                        const int *counts, size_t pitch, size_t step) {
    const int side = patches->side;
    for (int d = 0; d < count; d++)
        for (size_t i = 0; i < patches->count; i += step) {
            const int expected =
                reference_firings(&detectors[d], patches->pixels + i * side * side, side, side);
            if (counts[d * pitch + i] != expected)
                return FAIL(TC_BAD_DATA, "detector %d fired %d times on patch %zu, not %d", d,
                            counts[d * pitch + i], i, expected);
        }
    return TC_OK;
}
