/* The nearest of a set of nodes to each row of a table, and k-means, on a device's buffers.
 *
 * Rows and nodes are floats, row by row, with nothing between rows. No rows-by-nodes matrix is ever
 * made. Distances are judged by sums of squared differences, so they keep their digits however far
 * from the origin the data lie. A tie goes to the lowest index. */
#ifndef TERCET_NEAREST_H
#define TERCET_NEAREST_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Past these, TC_TOO_LARGE. The number of rows is not limited. */
enum {
    TC_MAX_COLUMNS = 1 << 20,
    TC_MAX_CODEBOOK_FLOATS = 1 << 28 /* nodes * columns */
};

typedef enum tc_metric {
    TC_METRIC_EUCLIDEAN, /* the least squared distance wins, and is the score */
    TC_METRIC_DOT        /* the largest dot product wins, and is the score */
} tc_metric;

typedef struct tc_search {
    size_t rows;
    int nodes, columns;
    tc_metric metric;
    bool has_missing; /* cells of the data that are NaN are left out; nodes are always finite */
    const tc_buffer *data, *codebook;

    /* Outputs of `rows` values, each a buffer of its own or NULL: int32_t indices, float scores.
     * The second best needs two nodes. */
    tc_buffer *winners, *scores, *runners_up, *second_scores;
} tc_search;

/* Searches on the buffers' device, without waiting for it. */
tc_status tc_nearest(const tc_search *search);

typedef struct tc_clustering {
    size_t rows; /* rows * columns is below 2^31 */
    int clusters, columns;
    const tc_buffer *data;
    tc_buffer *centres; /* [clusters][columns] */
    tc_buffer *members; /* receives each row's cluster as an int32_t; may be NULL */

    bool keeps_start;    /* start from `centres`, and not from k-means++ on a sample of the rows */
    int most_iterations; /* 0 means 100 */
    uint64_t seed;
} tc_clustering;

/* Lloyd's iteration, until no centre moves by more than rounding. A centre that wins no row stays
 * where it is. `iterations` receives how many ran, and may be NULL. TC_BAD_DATA if a centre does
 * not come out finite. */
tc_status tc_kmeans(const tc_clustering *clustering, int *iterations);

#ifdef __cplusplus
}
#endif
#endif
