#include "ops/learning.h"

#include "kernels/cross_entropy.h"
#include "kernels/descend.h"
#include "kernels/descend_dense.h"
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

static DescentRule rule_of(const Descent *descent) {
    return (DescentRule){descent->energies.buffer != NULL, descent->weight_decay,
                         descent->momentum};
}

void learning_add_descent(Sequence *sequence, Slice step, const Descent *descent, Slice weights) {
    const tc_device *device = sequence->device;
    const size_t first = descent->first;
    const descend_args args = {.vectors = (int)((descent->floats - first) / device->traits.lanes),
                               .has_parts = descent->total.buffer != NULL,
                               .rule = rule_of(descent)};
    LAUNCH(sequence, descend, grid_spread(device, descend_kernel.variants, args.vectors), args,
           .gradient = slice_after(descent->gradient, first), .state = step,
           .total = slice_after(descent->total, first),
           .momenta = slice_after(descent->momenta, first),
           .energies = slice_after(descent->energies, first),
           .weights = slice_after(weights, first));
}

static double dense_descent_cost(const tc_device *device, const Variant *variant,
                                 const void *pitch) {
    const descend_dense_variant *tile = variant->values;
    return *(const int *)pitch % (tile->vectors * device->traits.lanes) ? INFINITY
                                                                        : 1. / tile->vectors;
}

void learning_add_dense_descent(Sequence *sequence, Slice step, const Descent *descent, int images,
                                Matrix input, Matrix gradient, Matrix weights) {
    const tc_device *device = sequence->device;
    const Variant *variant =
        grid_choose(device, &descend_dense_kernel, dense_descent_cost, &weights.pitch);
    const descend_dense_variant *tile = variant->values;
    const descend_dense_args args = {.rows = (int)(descent->first / weights.pitch),
                                     .pitch = weights.pitch,
                                     .images = images,
                                     .input_pitch = input.pitch,
                                     .gradient_pitch = gradient.pitch,
                                     .rule = rule_of(descent)};
    const int items =
        divide_up(args.rows, tile->rows) * (args.pitch / (tile->vectors * device->traits.lanes));
    LAUNCH(sequence, descend_dense, grid_spread(device, variant, items), args, .input = input.slice,
           .gradient = gradient.slice, .state = step, .momenta = descent->momenta,
           .energies = descent->energies, .weights = weights.slice);
}
