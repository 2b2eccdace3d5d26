#include "reference/nearest.h"

#include <math.h>

double reference_score(const double *row, const double *node, size_t columns, bool is_dot,
                       double *scale) {
    double score = 0;
    double magnitudes = 0;
    for (size_t column = 0; column < columns; column++) {
        if (isnan(row[column]))
            continue;
        const double difference = row[column] - node[column];
        const double term = is_dot ? -row[column] * node[column] : difference * difference;
        score += term;
        magnitudes += fabs(term);
    }
    if (scale)
        *scale = magnitudes;
    return score;
}

int reference_nearest(const double *row, const double *codebook, int nodes, size_t columns,
                      bool is_dot, int excluded) {
    int winner = -1;
    double least = INFINITY;
    for (int node = 0; node < nodes; node++) {
        const double score = reference_score(row, codebook + node * columns, columns, is_dot, NULL);
        if (node != excluded && score < least) {
            least = score;
            winner = node;
        }
    }
    return winner;
}

void reference_totals(const double *data, size_t rows, size_t columns, const int *winners,
                      double *sums, double *counts) {
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            if (!isnan(data[row * columns + column])) {
                sums[winners[row] * columns + column] += data[row * columns + column];
                counts[winners[row] * columns + column]++;
            }
}
