/* The model, and which of its classifiers sees what. */
#ifndef TERCET_SEGMENT_SEGMENTER_H
#define TERCET_SEGMENT_SEGMENTER_H

#include "kernels/parts/ldnn.h"
#include "segment/presets.h"

enum {
    MOST_CLASSIFIERS = TC_MOST_STAGES * TC_MOST_LEVELS,
    COLOUR_CHANNELS = 3,
    PLACE_PLANES = 2,
    MOST_PICTURE_PLANES = COLOUR_CHANNELS + PLACE_PLANES
};

typedef struct Classifier {
    int stage, level;
    Ldnn net;
    bool drops;
    float *weights; /* [input][unit], for inputs as they come */
} Classifier;

/* Of the brightness of pictures. */
typedef struct Tone {
    double mean, deviation, brightest;
    double grain; /* the deviation that noise alone would need, to part neighbours as they are */
} Tone;

struct tc_segmenter {
    tc_segmenter_info info;
    const Preset *preset;
    int picture_planes;     /* the channels, and then those of the place if it sees that */
    int heads;              /* one for two classes, and otherwise one a class */
    double mean, deviation; /* of all training pictures */
    double least_deviation; /* that a picture is taken to have, so that a blank one stays blank */
    uint64_t fingerprint;   /* of the training pictures and their classes */
    Classifier classifiers[MOST_CLASSIFIERS];
};

/* How many maps of answers a classifier reads: below full size those of the finer levels, and at
 * full size those of every level of the stage before. */
int classifier_context_count(const tc_segmenter *segmenter, const Classifier *classifier);

/* Where its inputs lie, if the bank's planes are followed by a plane of ones and then by those
 * maps. Gives their count; `offsets` may be NULL. */
int classifier_inputs(const tc_segmenter *segmenter, const Classifier *classifier, const Bank *bank,
                      int *offsets);

size_t classifier_weight_count(const Classifier *classifier);

void segmenter_plan_bank(const tc_segmenter *segmenter, Spacing spacing, Bank *bank);

tc_status legend_check(const tc_legend *legend);

/* Destroys the segmenter unless the status is TC_OK, and passes that on. */
tc_status segmenter_keep_if_ok(tc_status status, tc_segmenter **segmenter);

#endif
