/* What the rows that each node wins add up to: the step of k-means, and half that of a batch map.
 * Sums are made in an order that depends on the shape and the kind of device alone. */
#ifndef TERCET_OPS_KMEANS_H
#define TERCET_OPS_KMEANS_H

#include "core/random.h"
#include "ops/nearest.h"

/* A node's totals are the sum of its rows, then their count; with missing cells, a count a column.
 * Totals of different rows against the same codebook add up, float by float. */
static inline int totals_counts(const Contest *contest) {
    return contest->has_missing ? contest->columns : 1;
}

static inline size_t totals_floats(const Contest *contest) {
    return (size_t)contest_maps(contest) * contest->nodes *
           (contest->columns + totals_counts(contest));
}

/* Sets `totals`, [maps][nodes], from the rows' winners; or adds to them. */
void kmeans_add_totals(Sequence *sequence, const Contest *contest, Slice winners, Slice totals,
                       bool accumulates);

/* One of Lloyd's iterations: finds `winners`, and moves each node that won rows to their mean.
 * Run the sequence again for each further one. */
void kmeans_add_step(Sequence *sequence, const Contest *contest, Slice winners);

/* Writes a start for one map: k-means++ on a sample of its rows, which have no missing cells. */
tc_status kmeans_seed(const Contest *contest, Random *random);

#endif
