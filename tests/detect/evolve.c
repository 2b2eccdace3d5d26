#include "detect/evolve.h"

#include "core/fault.h"
#include "core/memory.h"
#include "discs.h"

TestSuite(evolve, .init = discs_set_up, .fini = discs_tear_down);

typedef struct Watch {
    const tc_finder *finder;
    double fitness;
    int last_generation;
} Watch;

static bool watch_generation(void *context, double done) {
    (void)done;
    Watch *watch = context;
    const tc_finder_info *info = tc_finder_describe(watch->finder);
    cr_assert_geq(info->fitness, watch->fitness, "the best set was lost");
    watch->fitness = info->fitness;
    return info->generations != watch->last_generation;
}

static tc_status evolve_until(tc_finder *finder, int generations, int last_generation) {
    Watch watch = {finder, 0, last_generation};
    tc_evolution evolution = discs_evolution(generations);
    evolution.progress = watch_generation;
    evolution.context = &watch;
    return tc_finder_evolve(finder, device, &discs.set, &evolution);
}

Test(evolve, keeps_the_best_set_and_learns_what_carries_over) {
    tc_finder *finder = discs_finder();
    ASSERT_OK(evolve_until(finder, 20, 0));
    discs_draw(2);
    cr_assert_gt(discs_accuracy(finder), 0.97);
    tc_finder_destroy(finder);
}

Test(evolve, goes_on_from_a_saved_stop_as_if_unbroken) {
    tc_finder *whole = discs_finder();
    tc_finder *broken = discs_finder();
    ASSERT_OK(evolve_until(whole, 9, 0));
    ASSERT_FAILS(evolve_until(broken, 9, 3), TC_CANCELLED, "after 3 of 9");
    cr_assert_gt(discs_accuracy(broken), 0.8);
    ASSERT_OK(tc_finder_save(broken, "checkpoint"));
    tc_finder_destroy(broken);
    ASSERT_OK(tc_finder_load("checkpoint", &broken));
    ASSERT_OK(evolve_until(broken, 9, 0));
    assert_same_files(whole, broken);

    discs.pixels[7][7]++;
    ASSERT_FAILS(evolve_until(broken, 12, 0), TC_BAD_DATA, "other patches");
    tc_finder_destroy(whole);
    tc_finder_destroy(broken);
}

Test(evolve, gives_one_result_with_any_threads_and_memory) {
    tc_evolution evolution = discs_evolution(3);
    evolution.copies = 16; /* 1.1 MB of patches */
    tc_finder *roomy = discs_evolve(&evolution);
    tc_device_close(device);
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 3, .memory = 1200000},
                             &device));
    tc_finder *cramped = discs_evolve(&evolution);
    assert_same_files(roomy, cramped);
    tc_finder_destroy(roomy);
    tc_finder_destroy(cramped);
}

Test(evolve, trains_no_map_on_the_patients_that_score_it) {
    for (size_t i = 0; i < COUNT; i++)
        discs.pixels[i][0] = (uint8_t)(discs.groups[i] = i % 7);
    tc_finder *finder = discs_finder();
    Course course;
    AUTO_FREE uint8_t *rows = NULL;
    ASSERT_OK(course_plan(finder, &discs.set, &(tc_evolution){.copies = 1, .is_plain = true},
                          &course, &rows));
    int held_in_all = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
        bool is_held[7] = {false};
        for (int c = 0; c < 2; c++) {
            const Bounds bounds = course.bounds[2 * fold + c];
            for (int row = bounds.held_start; row < bounds.held_end; row++, held_in_all++)
                is_held[rows[row * SIDE * SIDE]] = true;
        }
        int sample[500];
        Random random;
        random_seed(&random, 1);
        course_sample(&course, fold, &random, COUNT_OF(sample), sample);
        for (size_t i = 0; i < COUNT_OF(sample); i++)
            cr_assert_not(is_held[rows[sample[i] * SIDE * SIDE]]);
    }
    cr_assert_eq(held_in_all, COUNT);
    tc_finder_destroy(finder);
}

Test(evolve, refuses_what_it_cannot_judge) {
    tc_finder *finder = discs_finder();
    ASSERT_FAILS(tc_finder_evolve(finder, device, &discs.set, &(tc_evolution){.brood = 5000}),
                 TC_INVALID, "children");
    discs.set.patches.count = 3;
    ASSERT_FAILS(evolve_until(finder, 1, 0), TC_BAD_DATA, "class disc needs at least two");
    discs.set.patches.count = TC_MOST_PATCHES + 1;
    ASSERT_FAILS(evolve_until(finder, 1, 0), TC_TOO_LARGE, "limit");
    tc_finder_destroy(finder);
}

Test(evolve, gives_faster_ranks_more) {
    int shares[3];
    share_by_pace((const double[]){3, 1, 500}, 3, 64, shares);
    cr_assert(shares[0] == 16 && shares[1] == 48 && shares[2] == 0);
}

static tc_status do_everything(void) {
    tc_finder *finder;
    const tc_finder_design design = {.detectors = 1, .side = SIDE, .map_side = 2};
    TRY(tc_finder_create(&design, (const char *const[]){"a", "b"}, 2, &finder));
    float heat[SIDE * SIDE];
    tc_regions regions = {0};
    const tc_heat plane = {heat, SIDE, SIDE, 0};
    discs.set.patches.count = 6;
    tc_status status = tc_finder_evolve(finder, device, &discs.set,
                                        &(tc_evolution){.generations = 1, .brood = 8, .copies = 1});
    if (status == TC_OK)
        status =
            tc_finder_predict(finder, device, &discs.set.patches, (double[12]){0}, (int[6]){0});
    if (status == TC_OK)
        status = tc_finder_scan(finder, device, &(tc_slice){*discs.pixels, SIDE, SIDE}, heat);
    if (status == TC_OK)
        status = tc_heat_smooth(&plane, SIDE);
    if (status == TC_OK)
        status = tc_regions_add(&regions, &plane, 1e-6);
    tc_regions_clear(&regions);
    tc_finder_destroy(finder);
    return status;
}

Test(evolve, reports_each_failed_allocation_and_leaks_nothing) {
    ASSERT_OK(do_everything()); /* the device keeps its workspaces */
    const long resources = fault_live_resources();
    for (long nth = 1;; nth++) {
        fault_schedule(nth);
        const tc_status status = do_everything();
        const bool was_struck = !fault_is_pending();
        fault_schedule(0);
        cr_assert_eq(status, was_struck ? TC_OUT_OF_MEMORY : TC_OK, "step %ld: %s", nth,
                     tc_error_message());
        cr_assert_eq(fault_live_resources(), resources, "step %ld leaked", nth);
        if (!was_struck)
            break;
    }
}
