/* A training run, and the two kinds of descent that can drive it. */
#ifndef TERCET_CLASSIFY_RUN_H
#define TERCET_CLASSIFY_RUN_H

#include "classify/partition.h"
#include "core/random.h"

typedef struct Run {
    tc_classifier *classifier;
    tc_device *device;
    tc_training training;
    tc_watcher watcher;
    tc_history *history;
    Partition partition;
    double share; /* of all the sites' images */
    float class_weights[TC_MOST_CLASSES];
    Random random;
    size_t *order; /* of the images to learn from, in this epoch */
    /* What was made of the validation images. */
    float *scores, *best_scores;
    double *probabilities;
    int *predicted;
    double least_loss, tolerable_loss; /* so far, and that plus its standard error */
} Run;

/* Each runs all the epochs, and leaves the classifier with the weights of the history's best. */
tc_status descend_in_batches(Run *run);
tc_status descend_per_image(Run *run);

/* Puts the order and its generator back to how they were before the first epoch. */
void run_rewind(Run *run);

/* The share of the peak rate for a step of an epoch. */
double run_rate_share(const Run *run, int epoch, size_t step, size_t steps);

/* Tells the watcher what share of the present epoch is done. */
tc_status run_report_progress(const Run *run, double share);

/* Adds an epoch to the history, judged by `scores`, and tells whether it is the new best. */
tc_status run_close_epoch(Run *run, double loss, bool *is_best);

#endif
