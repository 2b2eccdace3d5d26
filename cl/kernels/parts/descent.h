/* One step of descent: weights = (1 - rate * decay) * weights - rate * direction. The direction is
 * the gradient, or Adam's: momentum / (sqrt(energy) + 1e-8), from corrected running means of the
 * gradient and its square. */
#ifndef TERCET_KERNELS_PARTS_DESCENT_H
#define TERCET_KERNELS_PARTS_DESCENT_H

#include "dialect/signature.h"
#include "kernels/parts/step.h"

/* The share of each new sample in the running means: 1 - beta. */
#define ADAM_MOMENTUM_SHARE 0.1F
#define ADAM_ENERGY_SHARE 0.001F

typedef struct DescentRule {
    int is_adam;
    float weight_decay;
    float momentum; /* without Adam: the share of the last direction that joins the gradient */
} DescentRule;

#endif
