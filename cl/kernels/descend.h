/* One step of descent: weights = (1 - rate * decay) * weights - rate * direction. The direction is
 * the gradient, or Adam's: momentum / (sqrt(energy) + 1e-8), from corrected running means of the
 * gradient and its square. When a batch comes in parts, `total` gathers their gradients and only
 * the last part moves the weights. Error: a few roundings. */
#ifndef TERCET_KERNELS_DESCEND_H
#define TERCET_KERNELS_DESCEND_H

#include "dialect/signature.h"
#include "kernels/parts/step.h"

/* The share of each new sample in the running means: 1 - beta. */
#define ADAM_MOMENTUM_SHARE 0.1F
#define ADAM_ENERGY_SHARE 0.001F

typedef struct {
    int vectors;
    int is_adam, has_parts;
    float weight_decay;
} descend_args;

typedef NoVariant descend_variant;

#define descend_BUFFERS(READS, WRITES)                                                             \
    READS(float, gradient)                                                                         \
    READS(Step, state)                                                                             \
    WRITES(float, total) WRITES(float, momenta) WRITES(float, energies) WRITES(float, weights)
#define descend_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(descend)

#endif
