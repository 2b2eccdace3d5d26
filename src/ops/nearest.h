/* The nearest node to each row. */
#ifndef TERCET_OPS_NEAREST_H
#define TERCET_OPS_NEAREST_H

#include "ops/matrix.h"
#include "ops/store.h"
#include "tercet/nearest.h"

/* Rows set against nodes, for one map or a stack of them. */
typedef struct Contest {
    int rows, nodes, columns; /* of each map */
    int maps;                 /* 0 means 1 */
    int full_stack;           /* above 0: sums are split as for so many maps, whatever `maps` is */
    Matrix data;
    int data_step;    /* floats from one map's rows to the next's; 0 if they share them */
    Slice codebook;   /* [maps][nodes][columns] */
    bool has_missing; /* cells of the data that are NaN are left out */
} Contest;

/* Each is [maps][rows] in a buffer of its own, or empty. */
typedef struct Ranks {
    Slice winners, scores, runners_up, second_scores;
} Ranks;

static inline int contest_maps(const Contest *contest) {
    return contest->maps ? contest->maps : 1;
}

tc_status nearest_check_size(int64_t nodes, int64_t columns);

/* Checks that a caller's buffer is on the device, and holds rows x columns words. */
tc_status nearest_check_buffer(const tc_buffer *buffer, const tc_device *device, size_t rows,
                               int columns, const char *name);

/* On the host, for the few that are needed there. Missing cells are left out. */
double squared_distance(const float *a, const float *b, int columns);

void nearest_add_search(Sequence *sequence, const Contest *contest, tc_metric metric, Ranks ranks);

#endif
