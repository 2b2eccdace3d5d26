#include "core/memory.h"
#include "detect/course.h"
#include "detect/crew.h"
#include "discs.h"

TestSuite(evolve, .init = discs_set_up, .fini = discs_tear_down);

typedef struct Watch {
    const tc_finder *finder;
    double fitness[2];
    int last_generation;
} Watch;

static bool watch_generation(void *context, double done) {
    (void)done;
    Watch *watch = context;
    const tc_finder_info *info = tc_finder_describe(watch->finder);
    for (int i = 0; i < 2; i++) {
        cr_assert_geq(info->sets[i].fitness, watch->fitness[i], "the best set was lost");
        watch->fitness[i] = info->sets[i].fitness;
    }
    return info->generations != watch->last_generation;
}

static tc_status evolve_until(tc_finder *finder, int generations, int last_generation) {
    Watch watch = {finder, {0}, last_generation};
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
    ASSERT_FAILS(evolve_until(broken, 9, 3), TC_CANCELLED, "after 3 of 18");
    cr_assert_eq(tc_finder_describe(broken)->voters, 1);
    cr_assert_gt(discs_accuracy(broken), 0.8);
    ASSERT_OK(tc_finder_save(broken, "checkpoint"));
    tc_finder_destroy(broken);
    broken = discs_finder();
    ASSERT_OK(tc_finder_resume(broken, "checkpoint"));
    ASSERT_FAILS(evolve_until(broken, 9, 9), TC_CANCELLED, "after 9 of 18");
    ASSERT_FAILS(evolve_until(broken, 9, 11), TC_CANCELLED, "after 11 of 18");
    ASSERT_OK(evolve_until(broken, 9, 0));
    assert_same_files(whole, broken);

    discs.pixels[7][7]++;
    ASSERT_FAILS(evolve_until(broken, 12, 0), TC_BAD_DATA, "other patches");
    tc_finder_destroy(broken);
    ASSERT_OK(tc_finder_create(NULL, (const char *const[]){"other", "disc"}, 2, &broken));
    ASSERT_FAILS(tc_finder_resume(broken, "checkpoint"), TC_BAD_DATA, "other settings");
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
    const Syllabus syllabus = {
        .info = tc_finder_describe(finder), .set = &discs.set, .copies = 1, .is_plain = true};
    ASSERT_OK(course_plan(&syllabus, &course, &rows));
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
    for (int i = 0; i < 3 * SIDE * SIDE; i++)
        discs.pixels[i / (SIDE * SIDE)][i % (SIDE * SIDE)] = (uint8_t)(i % 16);
    ASSERT_FAILS(evolve_until(finder, 1, 0), TC_BAD_DATA, "only from 0 to 15");
    discs.set.patches.count = TC_MOST_PATCHES + 1;
    ASSERT_FAILS(evolve_until(finder, 1, 0), TC_TOO_LARGE, "limit");
    tc_finder_destroy(finder);
}

/* The other two ranks take 1 and 500 seconds a child. */
static tc_status hear_the_others(void *crew, void *values, size_t count, tc_reduction reduction) {
    (void)reduction;
    const int *shares = ((Crew *)crew)->shares;
    double *seconds = (double *)values + count - 4;
    seconds[1] = shares[1];
    seconds[2] = 500 * shares[2];
    return TC_OK;
}

Test(evolve, gives_faster_ranks_more) {
    __attribute__((cleanup(crew_release))) Crew crew = {0};
    const tc_cluster cluster = {.size = 3, .reduce = hear_the_others, .context = &crew};
    ASSERT_OK(crew_start(&crew, &cluster, 64));
    for (int generation = 0; generation < 3; generation++) {
        int first;
        int count;
        crew_divide(&crew, &first, &count);
        ASSERT_OK(crew_meet(&crew, 3. * count));
    }
    cr_assert(crew.shares[0] == 16 && crew.shares[1] == 48 && crew.shares[2] == 0);
    cr_assert(crew_judge_of(&crew, 15) == 0 && crew_judge_of(&crew, 16) == 1);
}
