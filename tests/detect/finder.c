#include <stdlib.h>

#include "core/memory.h"
#include "detect/levels.h"
#include "discs.h"

TestSuite(finder, .init = discs_set_up, .fini = discs_tear_down);

Test(finder, counts_the_windows_that_fire) {
    /* It wants a dark pixel with a bright one on its right, and the edge is 21 windows long. */
    const tc_detector edge = {.taps = {{0, 99, 1}, {100, 255, 1}}, .threshold = 1};
    for (int i = 0; i < SIDE * SIDE; i++) {
        discs.pixels[0][i] = i % SIDE < 10 ? 99 : 255;
        discs.pixels[1][i] = i % SIDE < 10 ? 255 : 99;
    }
    int counts[2];
    const tc_patches two = {*discs.pixels, 2, SIDE};
    ASSERT_OK(tc_count_firings(device, &edge, 1, &two, counts));
    cr_assert(counts[0] == SIDE - 3 && counts[1] == 0);
    ASSERT_FAILS(tc_count_firings(device, &(tc_detector){.taps = {{0, 9, 8}}}, 1, &two, counts),
                 TC_INVALID, "weight");
}

Test(finder, levels_a_patch_the_same_at_any_brightness) {
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int tissue = i % SIDE < SIDE / 2 ? 1 : 5;
        discs.pixels[0][i] = (uint8_t)(29 * tissue);
        discs.pixels[1][i] = (uint8_t)(47 * tissue);
    }
    for (int i = 0; i < 2; i++) {
        level_patch(discs.pixels[i], SIDE, discs.pixels[i]);
        cr_assert(discs.pixels[i][0] == 36 && discs.pixels[i][SIDE - 1] == 180);
    }
}

Test(finder, opens_the_model_of_version_1) {
    tc_finder *finder;
    ASSERT_OK(tc_finder_load(FIXTURES "/discs-1.model", &finder));
    const tc_finder_info *info = tc_finder_describe(finder);
    cr_assert(info->design.window.level == 40 && info->design.window.width == 400);
    cr_assert_str_eq(info->classes[info->positive], "disc");
    discs_draw(3);
    double probabilities[COUNT][2];
    int labels[COUNT];
    ASSERT_OK(tc_finder_predict(finder, device, &discs.set.patches, *probabilities, labels));
    const double expected[] = {0.0158573, 0.9888192, 0.0066581, 0.9853410,
                               0.0158573, 0.9858672, 0.0158573, 0.9880649};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        cr_assert_float_eq(probabilities[i][1], expected[i], 1e-6);
    tc_finder_destroy(finder);
}

Test(finder, refuses_a_damaged_model) {
    size_t size;
    AUTO_FREE char *bytes = scratch_read(FIXTURES "/discs-1.model", &size);
    tc_finder *finder;
    ASSERT_FAILS(tc_finder_decode(bytes, size - 1, &finder), TC_BAD_DATA, "truncated");
    bytes[size - 1] ^= 1;
    ASSERT_FAILS(tc_finder_decode(bytes, size, &finder), TC_BAD_DATA, "altered");
    cr_assert_null(finder);
}

Test(finder, cannot_predict_before_it_has_a_map) {
    tc_finder *finder = discs_finder();
    ASSERT_FAILS(tc_finder_predict(finder, device, &discs.set.patches, NULL, NULL), TC_BAD_DATA,
                 "no map");
    tc_finder_destroy(finder);
}
