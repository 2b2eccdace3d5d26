/* Steps of per-image descent on a net of dense layers, without its first and largest matrix.
 *
 * A step changes that matrix by x d', for the image x and some row d. So after some steps it is
 * W + X' A, where A holds each image's rows added up, and an image's first sums are
 *
 *     x W + (x X') A  =  its row of `starts` + its row of `gram` times A.
 *
 * `pending` has the second term for each of these steps, as it stood before the first; each step
 * adds its own part to the later ones. The gradient of a layer has the norm |input| |delta|, with
 * the bias as one more input, so it is clipped without being built. The loss is half the squared
 * distance to targets of 1 for the label and -1 otherwise. One group does it all.
 *
 * Error: that of the sums, which descent then amplifies or damps. */
#ifndef TERCET_KERNELS_SGD_STEPS_H
#define TERCET_KERNELS_SGD_STEPS_H

#include "dialect/signature.h"
#include "kernels/parts/step.h"

#define SGD_MOST_LAYERS 6
#define SGD_MOST_STEPS 64
#define SGD_STRANDS 16 /* that a layer's inputs are cut into */

/* `weights` has the first layer's bias, and then each later layer's rows and its bias. */
typedef struct SgdLayer {
    int outputs, pitch;
    int weights; /* where they start */
    int values;  /* where its outputs, and its deltas, start among those of all layers */
} SgdLayer;

/* The layers are in a buffer, because a GPU cannot index its arguments. */
typedef struct SgdState {
    SgdLayer layers[SGD_MOST_LAYERS];
    float first_rate, rate;
} SgdState;

typedef struct {
    int layer_count, first_pitch;
    int values;       /* floats of all layers' outputs */
    int strand_pitch; /* the widest pitch after the first layer */
    int weight_floats;
    int steps, gram_pitch;
    int is_tanh; /* the activation; otherwise a clamp */
    float low, high;
    float clip;
} sgd_steps_args;

typedef struct {
    int is_near; /* `weights` and `pending` are worked on in scratch */
} sgd_steps_variant;

#define SGD_GANGS 32
#define SGD_SCRATCH(args)                                                                          \
    (2 * (args).values + SGD_STRANDS * (args).strand_pitch + 8 * SGD_GANGS + SGD_MOST_STEPS)

#define SGD_NEAR_SCRATCH(args) ((args).weight_floats + SGD_MOST_STEPS * (args).first_pitch)

#define sgd_steps_BUFFERS(READS, WRITES)                                                           \
    READS(SgdState, state)                                                                         \
    READS(Slot, slots)                                                                             \
    READS(float, starts)                                                                           \
    READS(float, gram)                                                                             \
    WRITES(float, pending) WRITES(float, rows) WRITES(float, weights) WRITES(float, scores)
#define sgd_steps_VARIANTS(VARIANT)                                                                \
    VARIANT(far, ON_ANY, SGD_GANGS, 0) VARIANT(near, ON_GPU, SGD_GANGS, 1)
KERNEL_SIGNATURE(sgd_steps)

#endif
