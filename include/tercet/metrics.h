/* Judging a model that sorts things into classes, and holding examples back to judge it on. */
#ifndef TERCET_METRICS_H
#define TERCET_METRICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tercet/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a model said of `count` examples, beside the truth. Labels are class indices. */
typedef struct tc_outcomes {
    size_t count;
    int classes;
    const int *truth, *predicted;
    const double *probabilities; /* [count][classes] */
} tc_outcomes;

/* An example whose probability is at least `threshold` is said to be of the class. */
typedef struct tc_operating_point {
    double threshold, sensitivity, specificity;
} tc_operating_point;

/* One class against all the others. A figure with no examples to rest on is NaN. */
typedef struct tc_class_report {
    size_t count;
    double recall, specificity, precision; /* of the predicted labels */
    double auc;                            /* a tie counts as half */
    /* The ROC curve, from no example accepted to all. Each threshold between is halfway from one
     * probability to the next, so that rounding on another device does not cross it. */
    tc_operating_point *curve;
    size_t curve_length;
} tc_class_report;

typedef struct tc_report {
    size_t count;
    int classes;
    double accuracy;
    double majority_baseline; /* the accuracy of always naming the commonest class */
    /* Means over the classes that occur: of recall, of AUC, and of cross-entropy. */
    double balanced_accuracy, auc, loss;
    double loss_error; /* the standard error of that loss */
    size_t *confusion; /* [truth][predicted] */
    tc_class_report *by_class;
} tc_report;

tc_status tc_report_create(const tc_outcomes *outcomes, tc_report **report);
void tc_report_destroy(tc_report *report);

/* The point of the curve with the highest threshold that has at least this sensitivity. */
tc_operating_point tc_point_for_sensitivity(const tc_class_report *report, double sensitivity);

/* What the examples' sensitivity and specificity are at this threshold. */
tc_operating_point tc_point_at_threshold(const tc_outcomes *outcomes, int class_index,
                                         double threshold);

/* Marks about `share` of each class as held out, at random. Examples with the same number in
 * `groups`, each below `count`, stay on one side; NULL makes each its own group. Every class keeps
 * an example that is not held out, so a class with a single group has none that is. */
tc_status tc_split(const int *labels, const size_t *groups, size_t count, double share,
                   uint64_t seed, bool *held_out);

#ifdef __cplusplus
}
#endif
#endif
