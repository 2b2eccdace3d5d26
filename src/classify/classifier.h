#ifndef TERCET_CLASSIFY_CLASSIFIER_H
#define TERCET_CLASSIFY_CLASSIFIER_H

#include <jansson.h>

#include "core/status.h"
#include "tercet/classifier.h"

enum {
    CLASSIFIER_MOST_CHANNELS = 3
};

typedef struct Preprocessing {
    tc_standardisation standardisation;
    double mean[CLASSIFIER_MOST_CHANNELS], deviation[CLASSIFIER_MOST_CHANNELS];
    /* Of the training images: their least and greatest value, and a span from least to greatest
     * that 99 in 100 of them reach. All 0 until training. */
    double low, high, span;
} Preprocessing;

struct tc_classifier {
    tc_classifier_info info;
    Preprocessing preprocessing;
    const char **app, **classes;    /* from names_copy */
    tc_operating_point *thresholds; /* in force when info.thresholds points here */
    uint64_t *fingerprints;         /* of the images that it has seen, ascending */
    size_t fingerprint_count;
    uint64_t origin; /* a checksum of the weights that its latest training began with */
};

/* Makes a classifier around `net`, which it owns from here on even if this fails. */
tc_status classifier_assemble(tc_net *net, const char *app, const char *const *classes, int count,
                              tc_ct_window window, tc_classifier **classifier);

/* Destroys a half-made classifier if `status` is a failure, and passes the status on. */
tc_status classifier_keep_if_ok(tc_status status, tc_classifier **classifier);

/* Of all that must be equal for weights to mean the same. */
uint64_t classifier_design_checksum(const tc_classifier *classifier);

/* What a model file says of the classifier, or NULL if memory runs out. */
json_t *classifier_pack_description(const tc_classifier *classifier);

/* Takes the positive class and the thresholds from such a description. */
tc_status classifier_unpack_decision(json_t *description, tc_classifier *classifier);

/* Turns the net's scores for `count` images into probabilities and labels. */
tc_status classifier_decide(const tc_classifier *classifier, const float *scores, size_t count,
                            double *probabilities, int *labels);

#endif
