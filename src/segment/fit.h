/* Fitting one classifier to a pool of samples. */
#ifndef TERCET_SEGMENT_FIT_H
#define TERCET_SEGMENT_FIT_H

#include "core/random.h"
#include "ops/ldnn.h"
#include "segment/segmenter.h"

typedef struct Fit {
    tc_device *device;
    const tc_segmenter *segmenter;
    Pool pool;
    Random *random;
    /* Hears how much of this fit is done, and may stop it. */
    tc_status (*progress)(void *context, double done);
    void *context;
} Fit;

/* Starts from k-means of each side's samples, and descends. */
tc_status fit_classifier(const Fit *fit, Classifier *classifier, tc_fitting *fitting);

/* How that classifier is trained on that device. */
LdnnLesson fit_lesson(const tc_device *device, const tc_segmenter *segmenter,
                      const Classifier *classifier);

#endif
