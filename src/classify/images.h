/* What a classifier measures in images, and does to them before its net sees them. */
#ifndef TERCET_CLASSIFY_IMAGES_H
#define TERCET_CLASSIFY_IMAGES_H

#include "classify/classifier.h"

/* `standard` may be `images`. */
void images_standardise(const tc_classifier *classifier, const float *images, size_t count,
                        float *standard);

/* Widens the stored range to these training images. An untrained classifier also takes their mean
 * and deviation; a trained one keeps those that its weights expect. */
tc_status images_calibrate(tc_classifier *classifier, const float *images, size_t count);

uint64_t images_fingerprint(const tc_classifier *classifier, const float *image);

/* Adds to the fingerprints of the images that the classifier has seen. */
tc_status images_remember(tc_classifier *classifier, const uint64_t *fingerprints, size_t count);

#endif
