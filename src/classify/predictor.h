#ifndef TERCET_CLASSIFY_PREDICTOR_H
#define TERCET_CLASSIFY_PREDICTOR_H

#include "classify/classifier.h"

struct tc_predictor {
    const tc_classifier *classifier;
    tc_runner *runner;
    size_t batch;
    /* Room for a batch. */
    float *images, *scores;
};

/* Scores `count` images that are standardised already, and no more than a batch. */
tc_status predictor_decide(tc_predictor *predictor, const float *standard, size_t count,
                           double *probabilities, int *labels);

#endif
