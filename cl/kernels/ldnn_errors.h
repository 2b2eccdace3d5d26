/* For a batch of samples and their logits, the derivative of each one's loss by each logit. The
 * squared error of its answers is added to its place in `squares`.
 * Error: a few roundings a unit, of the largest delta that the sample could have. */
#ifndef TERCET_KERNELS_LDNN_ERRORS_H
#define TERCET_KERNELS_LDNN_ERRORS_H

#include "dialect/signature.h"
#include "kernels/parts/ldnn.h"
#include "kernels/parts/step.h"

typedef struct {
    Ldnn net;
    LdnnLoss loss;
    int samples, samples_a_group;
    int sample_pitch, unit_pitch;
    int logit_pitch; /* a vector more; the logits are used up */
} ldnn_errors_args;

typedef struct {
    int samples; /* that a gang judges together */
} ldnn_errors_variant;

#define ldnn_errors_BUFFERS(READS, WRITES)                                                         \
    READS(Step, step)                                                                              \
    READS(float, batch) WRITES(float, logits) WRITES(float, deltas) WRITES(float, squares)
#define ldnn_errors_VARIANTS(VARIANT) VARIANT(eights, ON_CPU, 1, 8) VARIANT(singly, ON_GPU, 8, 1)
KERNEL_SIGNATURE(ldnn_errors)

#endif
