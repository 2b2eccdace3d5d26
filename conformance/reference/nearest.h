/* Brute-force search, and the sums of the rows that each node wins. NaN cells are left out. */
#ifndef TERCET_CONFORMANCE_REFERENCE_NEAREST_H
#define TERCET_CONFORMANCE_REFERENCE_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

/* The squared distance, or minus the dot product. `scale` receives the sum of the terms'
 * magnitudes, and may be NULL. */
double reference_score(const double *row, const double *node, size_t columns, bool is_dot,
                       double *scale);

/* The first node of least score, other than `excluded`. */
int reference_nearest(const double *row, const double *codebook, int nodes, size_t columns,
                      bool is_dot, int excluded);

/* Adds each row to its winner's `sums`, and counts its cells. Both are [nodes][columns]. */
void reference_totals(const double *data, size_t rows, size_t columns, const int *winners,
                      double *sums, double *counts);

#endif
