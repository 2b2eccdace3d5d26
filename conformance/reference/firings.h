/* Detectors, and the judging of their maps, as the textbook has them. */
#ifndef TERCET_CONFORMANCE_REFERENCE_FIRINGS_H
#define TERCET_CONFORMANCE_REFERENCE_FIRINGS_H

#include "tercet/detect.h"

/* How many windows of the side x side patch fire. Its rows are `pitch` apart. */
int reference_firings(const tc_detector *detector, const uint8_t *patch, int side, int pitch);

/* Writes each count's feature, and the mean and scale that made it. */
void reference_roots(const int *counts, int rows, double *features, double moments[2]);

typedef struct Election {
    int classes;
    const int *winners;
    const int *bounds;       /* for each class: start, start and end of the held-out rows, end */
    const double *closeness; /* [nodes][pitch] */
    int pitch;
    double prior;
} Election;

/* Writes [classes][pitch] shares, and gives the score. */
double reference_vote(const Election *election, double *shares);

#endif
