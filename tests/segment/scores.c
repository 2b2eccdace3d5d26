#include <criterion/criterion.h>
#include <math.h>

#include "core/random.h"
#include "support/scratch.h"
#include "tercet/segment.h"

static tc_mask_report score(int classes, const uint8_t *truth, const uint8_t *said, int width,
                            int height) {
    tc_scorer *scorer;
    ASSERT_OK(tc_scorer_create(&(tc_legend){.count = classes, .values = {0, 1, 2}}, &scorer));
    ASSERT_OK(tc_scorer_begin(scorer, width));
    ASSERT_OK(tc_scorer_add(scorer, truth, said, height));
    tc_scorer_end(scorer);
    tc_mask_report report;
    tc_scorer_report(scorer, &report);
    tc_scorer_destroy(scorer);
    return report;
}

Test(scores, follow_their_formulas_and_skip_unlabelled_pixels) {
    const tc_mask_report two = score(2, (uint8_t[]){1, 1, 1, 0, 0, 0, 0, TC_UNLABELLED},
                                     (uint8_t[]){1, 1, 0, 1, 0, 0, 0, 1}, 4, 2);
    cr_assert_eq(two.pixels, 7);
    cr_assert_float_eq(two.scores.f_score, 4. / 6, 1e-12);
    cr_assert_float_eq(two.scores.g_mean, sqrt(2. / 3 * 3 / 4), 1e-12);
    cr_assert_float_eq(two.scores.pixel_accuracy, 5. / 7, 1e-12);
    cr_assert_float_eq(two.constant.f_score, 6. / 10, 1e-12);
    cr_assert_float_eq(two.constant.pixel_accuracy, 4. / 7, 1e-12);
    cr_assert(isnan(two.scores.rand_error));
    const tc_mask_report three = score(3, (uint8_t[]){0, 1, 2, 2}, (uint8_t[]){0, 1, 1, 2}, 4, 1);
    cr_assert_float_eq(three.scores.f_score, 2. / 3, 1e-12);
    cr_assert_float_eq(three.scores.pixel_accuracy, 0.75, 1e-12);
}

enum {
    SIDE = 14,
    PIXELS = SIDE * SIDE
};

/* Each background pixel takes the least number among those that it is joined to. */
static void number_regions(const uint8_t *mask, int *regions) {
    for (int i = 0; i < PIXELS; i++)
        regions[i] = i;
    for (int step = 0; step < 2 * PIXELS * PIXELS; step++) {
        const int a = step / 2 % PIXELS;
        const int b = step % 2 ? a + SIDE : a + 1;
        if (b < PIXELS && (step % 2 || b % SIDE) && !mask[a] && !mask[b])
            regions[a] = regions[b] = regions[a] < regions[b] ? regions[a] : regions[b];
    }
}

Test(scores, rand_error_is_that_of_counting_every_pair) {
    Random random;
    random_seed(&random, 1);
    for (int trial = 0; trial < 20; trial++) {
        uint8_t masks[2][PIXELS];
        int regions[2][PIXELS];
        for (int i = 0; i < PIXELS; i++) {
            masks[0][i] = random_below(&random, 10) < 4;
            masks[1][i] = masks[0][i] ^ (random_below(&random, 8) == 0);
        }
        number_regions(masks[0], regions[0]);
        number_regions(masks[1], regions[1]);
        double either = 0;
        double both = 0;
        for (int a = 0; a < PIXELS; a++)
            for (int b = 0; b < PIXELS; b++)
                if (!masks[0][a] && !masks[0][b]) {
                    either += (regions[0][a] == regions[0][b]) + (regions[1][a] == regions[1][b]);
                    both += regions[0][a] == regions[0][b] && regions[1][a] == regions[1][b];
                }
        cr_assert_float_eq(score(2, masks[0], masks[1], SIDE, SIDE).scores.rand_error,
                           1 - 2 * both / either, 1e-12);
    }
}
