#include "ops/learning.h"

#include "kernels/cross_entropy.h"
#include "kernels/descend.h"
#include "kernels/draw.h"

void learning_add_draw(Sequence *sequence, Slice slots, int images, Slice examples, bool warps,
                       Maps out) {
    const tc_device *device = sequence->device;
    const tc_shape shape = out.shape;
    const draw_args args = {.out = out.map,
                            .strips =
                                strips_cut(device, images, shape.height,
                                           shape.width * shape.channels, device->traits.lanes),
                            .width = shape.width,
                            .channels = shape.channels,
                            .warps = warps};
    LAUNCH(sequence, draw, grid_spread(device, draw_kernel.variants, args.strips.count), args,
           .examples = examples, .slots = slots, .output = out.slice);
}

void learning_add_loss(Sequence *sequence, Slice slots, int images, Maps scores, Slice gradient,
                       Slice losses) {
    const cross_entropy_args args = {images, scores.shape.channels, scores.map.image};
    const Grid grid = grid_spread(sequence->device, cross_entropy_kernel.variants, images);
    LAUNCH(sequence, cross_entropy, grid, args, .scores = scores.slice, .slots = slots,
           .gradient = gradient, .losses = losses);
}

void learning_add_descent(Sequence *sequence, Slice step, const Descent *descent, Slice weights) {
    const tc_device *device = sequence->device;
    const descend_args args = {.vectors = (int)(descent->floats / device->traits.lanes),
                               .is_adam = descent->momenta.buffer != NULL,
                               .has_parts = descent->total.buffer != NULL,
                               .weight_decay = descent->weight_decay};
    LAUNCH(sequence, descend, grid_spread(device, descend_kernel.variants, args.vectors), args,
           .gradient = descent->gradient, .state = step, .total = descent->total,
           .momenta = descent->momenta, .energies = descent->energies, .weights = weights);
}
