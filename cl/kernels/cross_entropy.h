/* For each image, with p = softmax(scores):
 *
 *     losses[image] += weight * -log p[label]        gradient = weight * (p - one-hot label)
 *
 * A single score stands for two, of which the first is 0.
 * Error: a rounding for each class, and those of the dialect's exp and log. */
#ifndef TERCET_KERNELS_CROSS_ENTROPY_H
#define TERCET_KERNELS_CROSS_ENTROPY_H

#include "dialect/signature.h"
#include "kernels/parts/step.h"

typedef struct {
    int images, outputs;
    int pitch; /* from one image's scores, or gradient, to the next */
} cross_entropy_args;

typedef NoVariant cross_entropy_variant;

#define cross_entropy_BUFFERS(READS, WRITES)                                                       \
    READS(float, scores) READS(Slot, slots) WRITES(float, gradient) WRITES(float, losses)
#define cross_entropy_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(cross_entropy)

#endif
