#include "discs.h"

#include <math.h>

#include "core/memory.h"

Discs discs;
tc_device *device;

void discs_set_up(void) {
    scratch_enter();
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    discs_draw(1);
}

void discs_tear_down(void) {
    tc_device_close(device);
    scratch_leave();
}

void discs_paint(uint8_t *pixels, int width, int height, double x, double y, double radius,
                 Random *random) {
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++)
            *pixels++ = (uint8_t)((hypot(column - x, row - y) < radius ? 170 : 60) +
                                  random_below(random, 40));
}

void discs_draw(uint64_t seed) {
    Random random;
    random_seed(&random, seed);
    for (size_t i = 0; i < COUNT; i++) {
        discs.labels[i] = (int)(i % 2);
        discs.groups[i] = i / 20;
        /* The other class has a disc too, but one that is mostly outside the patch. */
        const double angle = random_between(&random, 0, 2 * (float)M_PI);
        const double away = i % 2 ? random_between(&random, 0, 4) : random_between(&random, 14, 30);
        discs_paint(discs.pixels[i], SIDE, SIDE, 11.5 + away * cos(angle), 11.5 + away * sin(angle),
                    RADIUS, &random);
    }
    discs.set = (tc_patch_set){{*discs.pixels, COUNT, SIDE}, discs.labels, discs.groups};
}

tc_finder *discs_finder(void) {
    tc_finder *finder;
    const tc_finder_design design = {
        .sets = 2, .detectors = 3, .side = SIDE, .map_side = 4, .window = {40, 400}};
    ASSERT_OK(tc_finder_create(&design, (const char *const[]){"other", "disc"}, 2, &finder));
    return finder;
}

tc_evolution discs_evolution(int generations) {
    return (tc_evolution){.generations = generations, .brood = 11, .copies = 2, .seed = 5};
}

tc_finder *discs_evolve(const tc_evolution *evolution) {
    tc_finder *finder = discs_finder();
    ASSERT_OK(tc_finder_evolve(finder, device, &discs.set, evolution));
    return finder;
}

double discs_accuracy(const tc_finder *finder) {
    double probabilities[COUNT][2];
    int labels[COUNT];
    ASSERT_OK(tc_finder_predict(finder, device, &discs.set.patches, *probabilities, labels));
    int right = 0;
    for (int i = 0; i < COUNT; i++) {
        cr_assert_float_eq(probabilities[i][0] + probabilities[i][1], 1, 1e-6);
        right += labels[i] == discs.labels[i];
    }
    return (double)right / COUNT;
}

void assert_same_files(const tc_finder *a, const tc_finder *b) {
    ASSERT_OK(tc_finder_save(a, "a"));
    ASSERT_OK(tc_finder_save(b, "b"));
    size_t sizes[2];
    AUTO_FREE char *first = scratch_read("a", &sizes[0]);
    AUTO_FREE char *second = scratch_read("b", &sizes[1]);
    cr_assert(sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0, "the models differ");
}
