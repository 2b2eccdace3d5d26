/* Each allocation of each public call fails in turn. */
#include <criterion/criterion.h>

#include "blobs.h"
#include "core/memory.h"
#include "support/scratch.h"
#include "support/sweep.h"

static Blobs blobs;
static tc_device *device;
static tc_som *som;
static int nodes[BLOB_ROWS];

static void set_up(void) {
    scratch_enter();
    blobs_draw(&blobs, 0, 1);
}

TestSuite(faults, .init = set_up, .fini = scratch_leave);

/* Each run has a new device, whose workspaces are yet to be allocated. It has so little memory that
 * a small map's rows stream. */
static void begin(void *context) {
    const tc_som_design *design = context;
    const bool streams = design->rule == TC_RULE_BATCH && design->lattice.width < 10;
    device = open_processor(1, streams ? 90000 : 0);
    ASSERT_OK(tc_som_create(design, NULL, &blobs.rows, &som));
}

static void end(void *context) {
    (void)context;
    tc_som_destroy(som);
    tc_device_close(device);
}

static tc_status create(void *design) {
    tc_som *made;
    const tc_features features = {.columns = BLOB_COLUMNS, .label_column = "kind"};
    const tc_status status = tc_som_create(design, &features, &blobs.rows, &made);
    tc_som_destroy(made);
    return status;
}

static tc_status train_and_judge(void *context) {
    (void)context;
    TRY(tc_som_set_weights(som, *blobs.values));
    TRY(tc_som_train(som, device, &blobs.rows, NULL));
    TRY(tc_som_map(som, device, &blobs.rows, nodes, NULL, &(tc_som_errors){0}));
    TRY(tc_som_label(som, device, nodes, BLOB_ROWS, &blobs.labels));
    return tc_som_judge(som, nodes, BLOB_ROWS, &blobs.labels, &(tc_som_score){0});
}

static tc_status save_and_resume(void *context) {
    (void)context;
    tc_som *saved;
    TRY(tc_som_save(som, "model"));
    TRY(tc_som_load("model", &saved));
    const tc_status status = tc_som_resume(som, saved);
    tc_som_destroy(saved);
    return status;
}

static tc_status sample_glyph(void *context) {
    (void)context;
    const float pixels[] = {0, 0, 0, 0, 1, 0, 0, 1, 0};
    return tc_glyphs_sample(device, &(tc_glyph){pixels, 3, 3}, 1, 2, (float[4]){0});
}

static tc_status cluster_and_search(tc_buffer *buffers[3], int clusters) {
    TRY(tc_buffer_create(device, sizeof blobs.values, &buffers[0]));
    TRY(tc_buffer_create(device, sizeof blobs.values, &buffers[1]));
    TRY(tc_buffer_create(device, sizeof nodes, &buffers[2]));
    TRY(tc_buffer_write(buffers[0], 0, blobs.values, sizeof blobs.values));
    TRY(tc_kmeans(&(tc_clustering){BLOB_ROWS, clusters, BLOB_COLUMNS, buffers[0], buffers[1],
                                   .most_iterations = 1},
                  NULL));
    return tc_nearest(&(tc_search){20, clusters, BLOB_COLUMNS, .data = buffers[0],
                                   .codebook = buffers[1], .runners_up = buffers[2]});
}

static tc_status cluster(void *context) {
    (void)context;
    tc_buffer *buffers[3] = {0};
    const tc_status status = cluster_and_search(buffers, 100);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        tc_buffer_destroy(buffers[i]);
    return status;
}

static tc_som_design designs[] = {
    {.lattice = {.width = 3, .height = 2}, .epochs = 1},
    {.lattice = {.width = 3, .height = 2},
     .rule = TC_RULE_ONLINE,
     .start = TC_START_SAMPLE,
     .epochs = 1},
    {.lattice = {.width = 6}, .rule = TC_RULE_RING, .epochs = 1},
    {.lattice = {.width = 20, .height = 16}, .start = TC_START_RANDOM, .epochs = 1}};

Test(faults, in_making_and_using_a_map) {
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        SWEEP(.work = create, .context = &designs[i]);
        SWEEP(.work = train_and_judge, .context = &designs[i], .before = begin, .after = end);
    }
}

Test(faults, in_its_file) {
    SWEEP(.work = save_and_resume, .context = designs, .before = begin, .after = end);
}

Test(faults, in_glyphs_and_kmeans) {
    SWEEP(.work = sample_glyph, .context = designs, .before = begin, .after = end);
    SWEEP(.work = cluster, .context = &designs[2], .before = begin, .after = end);
}
