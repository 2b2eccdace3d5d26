#include "ops/pooling.h"

#include "kernels/pool.h"
#include "kernels/unpool.h"

static Pooling pooling_between(Window window, Maps in, Maps out, Slice routes) {
    return (Pooling){.in = in.map,
                     .out = out.map,
                     .channels = in.shape.channels,
                     .window_height = window.height,
                     .window_width = window.width,
                     .stride = window.stride,
                     .height = out.shape.height,
                     .width = out.shape.width,
                     .low = window.clamp.low,
                     .high = window.clamp.high,
                     .share = 1 / (float)(window.height * window.width),
                     .averages = window.averages,
                     .keeps_routes = routes.buffer != NULL};
}

void pooling_add(Sequence *sequence, Window window, int images, Maps in, Maps out, Slice routes) {
    const tc_device *device = sequence->device;
    const pool_args args = {pooling_between(window, in, out, routes),
                            strips_cut(device, images, out.shape.height, out.shape.width, 1)};
    LAUNCH(sequence, pool, grid_spread(device, pool_kernel.variants, args.strips.count), args,
           .input = in.slice, .output = out.slice, .routes = routes);
}

void pooling_add_gradient(Sequence *sequence, Window window, int images, Maps gradient,
                          Slice routes, Maps result) {
    const tc_device *device = sequence->device;
    const unpool_args args = {
        pooling_between(window, result, gradient, routes),
        strips_cut(device, images, result.shape.height, result.shape.width, 1)};
    LAUNCH(sequence, unpool, grid_spread(device, unpool_kernel.variants, args.strips.count), args,
           .gradient = gradient.slice, .routes = routes, .input_gradient = result.slice);
}
