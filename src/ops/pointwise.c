#include "ops/pointwise.h"

void pointwise_add(Sequence *sequence, Pointwise pointwise, int images, Maps in, Maps out) {
    const tc_device *device = sequence->device;
    tc_shape shape = in.shape;
    /* Without spare channels, a row is best taken as one long pixel. */
    if (in.map.pixel == shape.channels && out.map.pixel == shape.channels &&
        shape.channels % device->traits.lanes != 0 && !pointwise.other.slice.buffer)
        shape = (tc_shape){shape.height, 1, shape.width * shape.channels};
    const pointwise_args args = {.in = in.map,
                                 .other = pointwise.other.map,
                                 .out = out.map,
                                 .strips = strips_cut(device, images, shape.height, shape.width, 1),
                                 .channels = shape.channels,
                                 .formula = pointwise.formula,
                                 .rate = pointwise.rate,
                                 .random_stream = pointwise.random_stream};
    LAUNCH(sequence, pointwise, grid_spread(device, pointwise_kernel.variants, args.strips.count),
           args, .input = in.slice, .other = pointwise.other.slice, .factors = pointwise.factors,
           .state = pointwise.step, .output = out.slice);
}
