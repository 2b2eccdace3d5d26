#include <math.h>

#include "core/memory.h"
#include "discs.h"

TestSuite(scan, .init = discs_set_up, .fini = discs_tear_down);

/* The slice is large enough for several bundles of tiles and two bands, and has patches of every
 * level. The sets have more detectors than go at once. */
Test(scan, gives_each_patch_what_it_gets_alone) {
    enum {
        WIDTH = 601,
        HEIGHT = 523,
        LARGE = 2 * SIDE,
        AREA = LARGE * LARGE
    };
    AUTO_FREE uint8_t *pixels = memory_zeroed(WIDTH, HEIGHT);
    AUTO_FREE uint8_t *patches = memory_zeroed(COUNT, AREA);
    AUTO_FREE float *scanned = memory_zeroed(WIDTH * HEIGHT, sizeof *scanned);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int y = i / WIDTH;
        const int x = i % WIDTH;
        const int grey =
            discs.pixels[(y / SIDE * 7 + x / SIDE) % COUNT][y % SIDE * SIDE + x % SIDE];
        pixels[i] = (uint8_t)fmin(grey * (0.6 + 2.4 * x / WIDTH), UINT8_MAX);
    }
    tc_finder *finder;
    const tc_finder_design design = {.sets = 2, .detectors = 11, .side = LARGE};
    ASSERT_OK(tc_finder_create(&design, (const char *const[]){"other", "disc"}, 2, &finder));
    const size_t step = tc_finder_describe(finder)->scan_step;
    cr_assert_gt(step, 1);
    size_t corners[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const size_t left = i == COUNT - 1 ? WIDTH - LARGE : i * 101 % (WIDTH - LARGE);
        const size_t top = i * (HEIGHT - LARGE) / (COUNT - 1);
        corners[i] = (top - top % step) * WIDTH + left - left % step;
        for (size_t y = 0; y < LARGE; y++)
            memcpy(patches + i * AREA + y * LARGE, pixels + corners[i] + y * WIDTH, LARGE);
    }
    discs.set.patches = (tc_patches){patches, COUNT, LARGE};
    ASSERT_OK(tc_finder_evolve(finder, device, &discs.set,
                               &(tc_evolution){.generations = 2, .brood = 8, .is_plain = true}));

    double alone[COUNT][2];
    int labels[COUNT];
    ASSERT_OK(tc_finder_predict(finder, device, &discs.set.patches, *alone, labels));
    ASSERT_OK(tc_finder_scan(finder, device, &(tc_slice){pixels, WIDTH, HEIGHT}, scanned));
    int found = 0;
    for (int i = 0; i < COUNT; i++) {
        cr_assert_eq(scanned[corners[i] + LARGE / 2 * (WIDTH + 1)], (float)alone[i][1], "patch %d",
                     i);
        found += labels[i];
    }
    cr_assert(found > 0 && found < COUNT);
    ASSERT_FAILS(tc_finder_scan(finder, device, &(tc_slice){pixels, WIDTH, 9}, scanned),
                 TC_BAD_DATA, "smaller than a patch");
    ASSERT_FAILS(tc_finder_scan(finder, device, &(tc_slice){pixels, 60000, 60000}, scanned),
                 TC_TOO_LARGE, "limit");
    tc_finder_destroy(finder);
}

Test(scan, locates_a_planted_sphere_within_a_voxel) {
    enum {
        WIDTH = 110,
        HEIGHT = 90,
        SLICES = 25
    };
    const double centre[3] = {61.3, 38.6, 13};
    tc_finder *finder;
    ASSERT_OK(tc_finder_load(FIXTURES "/discs-1.model", &finder));
    Random random;
    random_seed(&random, 1);
    tc_regions regions = {0};
    for (int z = 0; z < SLICES; z++) {
        uint8_t pixels[WIDTH * HEIGHT];
        float values[WIDTH * HEIGHT];
        const tc_heat heat = {values, WIDTH, HEIGHT, z};
        const double radius = sqrt(fmax(RADIUS * RADIUS - pow(z - centre[2], 2), 0));
        discs_paint(pixels, WIDTH, HEIGHT, centre[0], centre[1], radius, &random);
        ASSERT_OK(tc_finder_scan(finder, device, &(tc_slice){pixels, WIDTH, HEIGHT}, values));
        ASSERT_OK(tc_heat_smooth(&heat, SIDE));
        ASSERT_OK(tc_regions_add(&regions, &heat, 0.6));
    }
    cr_assert_eq(regions.count, 1, "%zu regions", regions.count);
    const tc_region *found = regions.items;
    cr_assert_lt(hypot(hypot(found->x - centre[0], found->y - centre[1]), found->slice - centre[2]),
                 1, "at %g, %g, %g", found->x, found->y, found->slice);
    tc_regions_clear(&regions);
    tc_finder_destroy(finder);
}

Test(scan, tells_hills_from_shoulders_and_finds_from_false_regions) {
    float values[] = {0, 0.9F, 0.71F, 0.75F, 0.1F, 0.65F, 0.65F, 0, 0.5F};
    tc_regions regions = {0};
    ASSERT_OK(tc_regions_add(&regions, &(tc_heat){values, COUNT_OF(values), 1, 0}, 0.6));
    cr_assert_eq(regions.count, 2);
    cr_assert(regions.items[0].x == 1 && regions.items[1].x == 5.5);

    tc_region objects[] = {{.box = {.left = 5, .right = 6}}, {.box = {.left = 8, .right = 8}}};
    tc_finds finds = {0};
    tc_regions_judge(&regions, &(tc_regions){objects, 2}, 0.6, &finds);
    cr_assert(finds.objects == 2 && finds.found == 1 && finds.false_regions == 1);
    tc_regions_clear(&regions);
}

Test(scan, makes_one_region_of_what_forks_or_meets) {
    float slices[][7] = {{1, 0, 1, 0, 0, 0, 1}, {1, 1, 1, 0, 0, 0, 0}, {1, 0, 1, 0, 0, 0, 1}};
    tc_regions regions = {0};
    for (int z = 0; z < 3; z++)
        ASSERT_OK(tc_regions_add(&regions, &(tc_heat){slices[z], 7, 1, z}, 1));
    cr_assert_eq(regions.count, 3);
    const tc_region *whole = regions.items;
    cr_assert(whole->mass == 7 && whole->box.first_slice == 0 && whole->box.last_slice == 2);
    cr_assert_float_eq(whole->x, 1, 1e-9);
    tc_regions_clear(&regions);
}
