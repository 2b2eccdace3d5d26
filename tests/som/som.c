#include <criterion/criterion.h>
#include <math.h>

#include "blobs.h"
#include "core/memory.h"
#include "som/som.h"
#include "support/scratch.h"

static Blobs blobs;
static int nodes[BLOB_ROWS];

static void set_up(void) {
    scratch_enter();
    blobs_draw(&blobs, 0, 1);
}

TestSuite(som, .init = set_up, .fini = scratch_leave);

static const tc_som_design DESIGNS[] = {{.lattice = {.width = 6, .height = 5}, .epochs = 8},
                                        {.lattice = {6, 6, true, true},
                                         .neighbourhood = TC_BUBBLE,
                                         .start = TC_START_RANDOM,
                                         .epochs = 8},
                                        {.lattice = {.width = 6, .height = 5},
                                         .rule = TC_RULE_ONLINE,
                                         .start = TC_START_SAMPLE,
                                         .epochs = 4},
                                        {.lattice = {.width = 6, .height = 5},
                                         .rule = TC_RULE_ONLINE,
                                         .neighbourhood = TC_MEXICAN_HAT,
                                         .epochs = 4}};

static tc_status fit(tc_som *som, tc_device *device, const tc_som_watcher *watcher) {
    tc_status status = tc_som_train(som, device, &blobs.rows, watcher);
    if (status == TC_OK)
        status = tc_som_map(som, device, &blobs.rows, nodes, NULL, NULL);
    return status == TC_OK ? tc_som_label(som, device, nodes, BLOB_ROWS, &blobs.labels) : status;
}

static tc_som *trained(const tc_som_design *design, int threads, uint64_t memory) {
    tc_device *device = open_processor(threads, memory);
    tc_som *som;
    ASSERT_OK(tc_som_create(design, NULL, &blobs.rows, &som));
    ASSERT_OK(fit(som, device, NULL));
    tc_device_close(device);
    return som;
}

/* Maps the blobs, and destroys the map. */
static tc_som_errors assess(tc_som *som, double least_accuracy) {
    tc_device *device = open_processor(1, 0);
    tc_som_errors errors;
    tc_som_score score;
    ASSERT_OK(tc_som_map(som, device, &blobs.rows, nodes, NULL, &errors));
    ASSERT_OK(tc_som_judge(som, nodes, BLOB_ROWS, &blobs.labels, &score));
    cr_assert_geq(score.accuracy, least_accuracy, "accuracy %g", score.accuracy);
    tc_device_close(device);
    tc_som_destroy(som);
    return errors;
}

/* Destroys both. */
static void assert_same_file(tc_som *a, tc_som *b) {
    size_t sizes[2];
    ASSERT_OK(tc_som_save(a, "a"));
    ASSERT_OK(tc_som_save(b, "b"));
    AUTO_FREE char *first = scratch_read("a", &sizes[0]);
    AUTO_FREE char *second = scratch_read("b", &sizes[1]);
    cr_assert(sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0);
    tc_som_destroy(a);
    tc_som_destroy(b);
}

/* A node at each corner's centre would be 0.96 from its rows, on average. */
Test(som, every_design_fits_new_rows_better_than_the_corners_do) {
    for (size_t i = 0; i < COUNT_OF(DESIGNS); i++) {
        blobs_draw(&blobs, 1e4F, 1);
        tc_som_design design = DESIGNS[i];
        design.scaling = TC_SCALING_NONE;
        tc_som *som = trained(&design, 2, 0);
        blobs_draw(&blobs, 1e4F, 3);
        cr_assert_lt(assess(som, 1).quantization, 0.93, "design %zu", i);
    }
}

Test(som, training_orders_a_random_start) {
    for (size_t row = 0; row < BLOB_ROWS; row++) {
        const size_t line = row / 40;
        memcpy(blobs.values[row], (float[]){(float)(row % 40), (float)line, 7},
               sizeof *blobs.values);
    }
    const tc_som_design design = {.lattice = {.width = 8, .height = 6},
                                  .start = TC_START_RANDOM,
                                  .scaling = TC_SCALING_STANDARD};
    cr_assert_lt(assess(trained(&design, 2, 0), 0).topographic, 0.1);
}

Test(som, threads_do_not_change_the_model) {
    for (size_t i = 0; i < COUNT_OF(DESIGNS); i++) {
        assert_same_file(trained(&DESIGNS[i], 1, 0), trained(&DESIGNS[i], 2, 0));
        assert_same_file(trained(&DESIGNS[i], 1, 0), trained(&DESIGNS[i], 7, 0));
    }
}

static bool stop_halfway(void *context, double done) {
    (void)context;
    return done < 0.5;
}

Test(som, resuming_equals_an_unbroken_run) {
    tc_device *device = open_processor(2, 0);
    for (size_t i = 0; i < COUNT_OF(DESIGNS); i++) {
        tc_som *som;
        tc_som *checkpoint;
        ASSERT_OK(tc_som_create(&DESIGNS[i], NULL, &blobs.rows, &som));
        ASSERT_FAILS(fit(som, device, &(tc_som_watcher){stop_halfway, NULL}), TC_CANCELLED,
                     "stopped");
        ASSERT_OK(tc_som_save(som, "checkpoint"));
        tc_som_destroy(som);
        ASSERT_OK(tc_som_load("checkpoint", &checkpoint));
        ASSERT_OK(tc_som_create(&DESIGNS[i], NULL, &blobs.rows, &som));
        ASSERT_OK(tc_som_resume(som, checkpoint));
        ASSERT_OK(fit(som, device, NULL));
        assert_same_file(som, trained(&DESIGNS[i], 2, 0));

        blobs.values[5][1]++;
        ASSERT_OK(tc_som_create(&DESIGNS[i], NULL, &blobs.rows, &som));
        ASSERT_FAILS(tc_som_resume(som, checkpoint), TC_BAD_DATA, "other rows");
        tc_som_destroy(som);
        tc_som_destroy(checkpoint);
    }
    tc_device_close(device);
}

Test(som, rows_stream_through_a_small_device_and_a_tiny_one_is_refused) {
    tc_som *whole = trained(DESIGNS, 2, 0);
    tc_som *streamed = trained(DESIGNS, 2, 110000);
    for (int i = 0; i < 30 * BLOB_COLUMNS; i++)
        cr_assert_float_eq(tc_som_describe(whole)->codebook[i],
                           tc_som_describe(streamed)->codebook[i], 1e-4);
    tc_device *device = open_processor(1, 20000);
    ASSERT_FAILS(tc_som_train(whole, device, &blobs.rows, NULL), TC_OUT_OF_MEMORY, "the job needs");
    tc_device_close(device);
    tc_som_destroy(whole);
    tc_som_destroy(streamed);
}

Test(som, missing_cells_are_left_out_and_an_empty_row_has_no_node) {
    for (size_t row = 0; row < BLOB_ROWS; row += 3)
        blobs.values[row][2] = NAN;
    blobs.values[0][0] = blobs.values[0][1] = NAN;
    const tc_som_errors errors = assess(trained(DESIGNS, 2, 0), 1);
    cr_assert(errors.count == BLOB_ROWS - 1 && nodes[0] == -1 && errors.quantization < 1);
}

Test(som, it_stops_on_convergence) {
    const tc_som_design design = {.lattice = {.width = 3, .height = 3},
                                  .epochs = 500,
                                  .cooling_epochs = 5,
                                  .tolerance = 1e-4};
    tc_som *som = trained(&design, 1, 0);
    const tc_som_info *info = tc_som_describe(som);
    cr_assert(info->is_trained && info->epochs_done > 5 && info->epochs_done < 100);
    assess(som, 1);
}

Test(som, the_ring_tells_directions_apart) {
    blobs_draw(&blobs, -5, 1);
    assess(trained(&(tc_som_design){.lattice = {.width = 40}, .rule = TC_RULE_RING, .epochs = 20},
                   2, 0),
           1);
}

Test(som, heights_and_scores_are_as_worked_by_hand) {
    const float weights[] = {0, 1, 3, 7};
    const tc_rows rows = {.count = 4, .columns = 1, .values = weights};
    tc_som *som;
    ASSERT_OK(tc_som_create(&(tc_som_design){.lattice = {2, 2, .is_hexagonal = true}}, NULL, &rows,
                            &som));
    ASSERT_OK(tc_som_set_weights(som, weights));
    float heights[4];
    tc_som_heights(som, heights); /* nodes 0 and 3 do not touch */
    cr_assert(heights[0] == 2 && heights[1] == 3 && heights[2] == 3 && heights[3] == 5);

    tc_device *device = open_processor(1, 0);
    ASSERT_OK(tc_som_label(som, device, (int[]){0, 0, 0, 3}, 4,
                           &(tc_labels){(int[]){0, 1, 0, 1}, blobs.labels.names, 2}));
    cr_assert_arr_eq(tc_som_describe(som)->labels.classes, ((int[]){0, 0, 0, 1}), sizeof(int[4]));
    tc_som_score score;
    const char *const names[] = {"b", "new", "a"};
    ASSERT_OK(tc_som_judge(som, (int[]){3, 0, 0, 1, 1}, 5,
                           &(tc_labels){(int[]){0, 0, 2, 1, -1}, names, 3}, &score));
    cr_assert(score.count == 4 && score.unknown == 1 && score.accuracy == 0.5);
    cr_assert_float_eq(score.macro_f, (2. / 3 + 0 + 0.5) / 3, 1e-12);
    tc_device_close(device);
    tc_som_destroy(som);
}

Test(som, what_cannot_work_is_refused) {
    tc_som *som;
    ASSERT_FAILS(tc_som_create(&(tc_som_design){.lattice = {.width = 2000, .height = 2000}}, NULL,
                               &blobs.rows, &som),
                 TC_TOO_LARGE, "limit");
    ASSERT_FAILS(
        tc_som_create(&(tc_som_design){.lattice = {4, 5, true, true}}, NULL, &blobs.rows, &som),
        TC_INVALID, "even height");
    ASSERT_FAILS(
        tc_som_create(&(tc_som_design){.neighbourhood = TC_MEXICAN_HAT}, NULL, &blobs.rows, &som),
        TC_INVALID, "online");
    blobs.values[7][1] = INFINITY;
    ASSERT_FAILS(tc_som_create(NULL, NULL, &blobs.rows, &som), TC_BAD_DATA, "column \"2\"");
    cr_assert_null(som);
}

/* Saves the map with one of its numbers changed, so that the file's checksum is sound. */
static void check_refused(const tc_som *som, float *number, float value, const char *cause) {
    const float sound = *number;
    *number = value;
    ASSERT_OK(tc_som_save(som, "model"));
    *number = sound;
    tc_som *loaded;
    ASSERT_FAILS(tc_som_load("model", &loaded), TC_BAD_DATA, cause);
    cr_assert_null(loaded);
}

Test(som, a_model_with_impossible_scales_or_bounds_is_refused) {
    tc_som *som = trained(DESIGNS, 1, 0);
    check_refused(som, &som->scales[0], 0, "the scale of column 1 is not above 0");
    check_refused(som, &som->scales[2], -1, "the scale of column 3 is not above 0");
    check_refused(som, &som->scales[1], INFINITY, "not finite");
    check_refused(som, &som->bounds[0], -INFINITY, "not finite");
    check_refused(som, &som->bounds[2 * BLOB_COLUMNS - 1], NAN, "not finite");
    tc_som_destroy(som);
}

/* A 4x4 hexagonal map of the blobs, saved by format version 1. */
Test(som, a_stored_model_keeps_its_answers) {
    tc_som *som;
    ASSERT_OK(tc_som_load(FIXTURES "/blobs-1.model", &som));
    const tc_som_errors errors = assess(som, 1);
    cr_assert_float_eq(errors.quantization, 0.433934, 1e-5);
    cr_assert_arr_eq(nodes, ((int[]){5, 0, 0, 1, 0, 5}), sizeof(int[6]));
}
