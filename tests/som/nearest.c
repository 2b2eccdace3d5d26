/* The public search and k-means. Conformance has their arithmetic. */
#include <criterion/criterion.h>
#include <math.h>

#include "blobs.h"
#include "support/scratch.h"

static tc_device *device;
static tc_buffer *data, *centres, *members;
static Blobs blobs;

static void set_up(void) {
    device = open_processor(2, 0);
    blobs_draw(&blobs, 1e5F, 1);
    ASSERT_OK(tc_buffer_create(device, sizeof blobs.values, &data));
    ASSERT_OK(tc_buffer_create(device, sizeof(float[BLOB_CLASSES][BLOB_COLUMNS]), &centres));
    ASSERT_OK(tc_buffer_create(device, sizeof blobs.classes, &members));
    ASSERT_OK(tc_buffer_write(data, 0, blobs.values, sizeof blobs.values));
}

static void tear_down(void) {
    tc_buffer_destroy(data);
    tc_buffer_destroy(centres);
    tc_buffer_destroy(members);
    tc_device_close(device);
}

TestSuite(nearest, .init = set_up, .fini = tear_down);

static tc_clustering clustering(void) {
    return (tc_clustering){BLOB_ROWS, BLOB_CLASSES, BLOB_COLUMNS, data,
                           centres,   members,      .seed = 1};
}

Test(nearest, kmeans_finds_clusters_far_from_the_origin) {
    int iterations;
    const tc_clustering job = clustering();
    ASSERT_OK(tc_kmeans(&job, &iterations));
    cr_assert_lt(iterations, 10);
    int found[BLOB_ROWS];
    float means[BLOB_CLASSES][BLOB_COLUMNS];
    ASSERT_OK(tc_buffer_read(members, 0, found, sizeof found));
    ASSERT_OK(tc_buffer_read(centres, 0, means, sizeof means));
    for (int row = 0; row < BLOB_ROWS; row++)
        for (int column = 0; column < BLOB_COLUMNS; column++)
            cr_assert_float_eq(means[found[row]][column],
                               1e5 + 10 * (blobs.classes[row] >> column & 1), 0.15);
}

Test(nearest, kmeans_refuses_a_value_that_is_not_finite) {
    ASSERT_OK(tc_buffer_write(data, 400, &(float){NAN}, sizeof(float)));
    const tc_clustering job = clustering();
    ASSERT_FAILS(tc_kmeans(&job, NULL), TC_BAD_DATA, "not finite");
}

Test(nearest, a_search_checks_its_buffers) {
    tc_search search = {BLOB_ROWS + 1, BLOB_CLASSES,        BLOB_COLUMNS,
                        .data = data,  .codebook = centres, .winners = members};
    ASSERT_FAILS(tc_nearest(&search), TC_INVALID, "too few");
    search.rows = BLOB_ROWS;
    search.scores = members;
    ASSERT_FAILS(tc_nearest(&search), TC_INVALID, "of its own");
    search.nodes = TC_MAX_CODEBOOK_FLOATS;
    ASSERT_FAILS(tc_nearest(&search), TC_TOO_LARGE, "limit");
}
