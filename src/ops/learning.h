/* The ends of a training step: drawing a batch, its loss, and moving the weights. `step` holds a
 * Step, and `slots` a Slot for each image (see kernels/parts/step.h). */
#ifndef TERCET_OPS_LEARNING_H
#define TERCET_OPS_LEARNING_H

#include "kernels/parts/step.h"
#include "ops/matrix.h"

/* The slots that follow a step in its buffer. */
static inline Slice learning_slots(Slice step) {
    return slice_after(step, sizeof(Step) / sizeof(float));
}

void learning_add_draw(Sequence *sequence, Slice slots, int images, Slice examples, bool warps,
                       Maps out);

/* `gradient` lies as `scores` do. Each image's loss is added to its place in `losses`. */
void learning_add_loss(Sequence *sequence, Slice slots, int images, Maps scores, Slice gradient,
                       Slice losses);

typedef struct Descent {
    size_t first, floats; /* it moves the weights first..floats-1; both are whole vectors */
    float weight_decay;
    float momentum; /* above 0 for descent that has momenta but no energies */
    Slice gradient;
    Slice total;             /* empty unless batches come in parts */
    Slice momenta, energies; /* empty for plain descent */
} Descent;

void learning_add_descent(Sequence *sequence, Slice step, const Descent *descent, Slice weights);

/* Moves the weights before `first`, which are a dense layer's matrix, given the layer's input and
 * the gradient of its output. Its rows are a multiple of 4, and the batch does not come in parts.
 */
void learning_add_dense_descent(Sequence *sequence, Slice step, const Descent *descent, int images,
                                Matrix input, Matrix gradient, Matrix weights);

#endif
