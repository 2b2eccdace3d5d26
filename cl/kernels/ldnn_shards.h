/* The paper's way to train: each group copies the weights, and runs SGD on its own shard of the
 * batch, SHARD_STEP samples a step. It leaves in `moves` how far its copy went, over -rate, so
 * that the sum of all groups' moves stands in for the batch's gradient.
 *
 * If `stages` is set, a step's samples are first copied to local memory. So are the first
 * `local_inputs` rows of the weights, for the whole run; the others stay in `moves`. The result is
 * the same. Gangs take a vector of units, and every `strands`th input.
 * Error: as for the products and ldnn_errors, compounded over the steps. */
#ifndef TERCET_KERNELS_LDNN_SHARDS_H
#define TERCET_KERNELS_LDNN_SHARDS_H

#include "dialect/signature.h"
#include "kernels/parts/ldnn.h"
#include "kernels/parts/step.h"

#define SHARD_STEP 8

typedef struct {
    Ldnn net;
    LdnnLoss loss;
    int samples, shard_size;
    int sample_pitch, unit_pitch; /* whole vectors */
    int strands;
    int stages, local_inputs;
    int local_samples, local_weights; /* where they start in scratch */
    float rate;
} ldnn_shards_args;

typedef NoVariant ldnn_shards_variant;

/* `work` has (strands + 1) * SHARD_STEP + 1 rows of units for each group, and starts as zeros. */
#define ldnn_shards_BUFFERS(READS, WRITES)                                                         \
    READS(Step, step)                                                                              \
    READS(float, batch)                                                                            \
    READS(float, weights) WRITES(float, work) WRITES(float, moves) WRITES(float, squares)
#define ldnn_shards_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 64, 0)
KERNEL_SIGNATURE(ldnn_shards)

#endif
