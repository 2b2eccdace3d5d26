#include "ops/convolution_gradient.h"

#include "kernels/filter_gradient.h"
#include "ops/matrix.h"
#include "ops/pooling.h"

enum {
    MOST_PARTIAL_FLOATS = 2 << 20,
    FEWEST_SLICE_PIXELS = 8,
    CACHED_SLICE_FLOATS = 32 << 10 /* of the gradient; every tile of the weights rereads it */
};

static int tiles_of(const tc_device *device, const Convolution *conv, const Variant *variant) {
    const filter_gradient_variant *tile = variant->values;
    return divide_up((int64_t)conv->size * conv->size * conv->channels, tile->rows) *
           (conv->pitch / (tile->vectors * device->traits.lanes));
}

static double filter_gradient_cost(const tc_device *device, const Variant *variant,
                                   const void *job) {
    const ConvolutionPlan *plan = job;
    const Convolution *conv = &plan->conv;
    const filter_gradient_variant *tile = variant->values;
    const int bunch = tile->bunched ? device->traits.bunch : 1;
    if (tile->window != 1 + conv->pools || conv->pitch % (tile->vectors * device->traits.lanes) ||
        conv->channels % bunch || plan->job.in_pitch % bunch)
        return INFINITY;
    return tiles_of(device, conv, variant) * (tile->rows * (tile->vectors + 0.5 / bunch));
}

static int pixels_of(const ConvolutionPlan *plan, int images) {
    return images * plan->job.out.height * plan->job.out.width;
}

FilterGradient filter_gradient_create(Store *store, const ConvolutionPlan *plan, int images) {
    const tc_device *device = store->device;
    const Variant *variant =
        grid_choose(device, &filter_gradient_kernel, filter_gradient_cost, plan);
    const int items = larger(2 * grid_breadth(device), 16);
    const int for_breadth = divide_up(items, tiles_of(device, &plan->conv, variant));
    const int for_cache =
        divide_up((int64_t)pixels_of(plan, images) * plan->conv.pitch, CACHED_SLICE_FLOATS);
    const int affordable = larger(
        (int)(device_workspace_floats(device, MOST_PARTIAL_FLOATS) / plan->weight_floats), 1);
    const int slices = smaller(larger(for_breadth, for_cache), affordable);
    return (FilterGradient){variant, slices, store_floats(store, slices * plan->weight_floats)};
}

void filter_gradient_add(Sequence *sequence, const ConvolutionPlan *plan,
                         const FilterGradient *work, int images, Maps in, Maps gradient,
                         Slice routes, Slice result) {
    const tc_device *device = sequence->device;
    const int pixels = pixels_of(plan, images);
    const int span = larger(divide_up(pixels, work->most_slices), FEWEST_SLICE_PIXELS);
    const filter_gradient_args args = {convolution_between(plan, in.map, gradient.map), pixels,
                                       divide_up(pixels, span)};
    const int items = args.slices * tiles_of(device, &plan->conv, work->variant);
    LAUNCH(sequence, filter_gradient, grid_spread(device, work->variant, items), args,
           .input = in.slice, .gradient = gradient.slice, .routes = routes,
           .partial = work->partial);
    const int floats = (int)plan->weight_floats;
    matrix_add_row_sum(sequence, (Matrix){work->partial, floats}, args.slices, floats, result);
}

tc_status input_gradient_plan(const tc_device *device, const ConvolutionPlan *plan, tc_shape in,
                              InputGradient *work) {
    const Convolution *conv = &plan->conv;
    const ConvolutionJob job = {.channels = plan->job.out.channels,
                                .in_pitch = conv->pitch,
                                .out = in,
                                .size = conv->size,
                                .stride = 1,
                                .padding = conv->size - 1 - conv->padding,
                                .clamp = NO_CLAMP,
                                .images = plan->job.images,
                                .algorithm = plan->job.algorithm};
    *work = (InputGradient){.plan = convolution_plan(device, job)};
    work->spread.shape = (tc_shape){(conv->height - 1) * conv->stride + 1,
                                    (conv->width - 1) * conv->stride + 1, job.channels};
    return map_lay_out(work->spread.shape, conv->pitch, work->plan.reach, &work->spread.map);
}

void input_gradient_allocate(Store *store, InputGradient *work, int images) {
    work->spread.slice = store_floats(store, (size_t)images * work->spread.map.image);
    work->turned = store_floats(store, work->plan.weight_floats);
    work->transformed = store_floats(store, work->plan.transformed_floats);
}

void input_gradient_add(Sequence *sequence, const ConvolutionPlan *plan, const InputGradient *work,
                        int images, Slice weights, Maps gradient, Slice routes, Maps result) {
    const Convolution *conv = &plan->conv;
    const int outputs = plan->job.out.channels;
    matrix_add_reversed_transpose(sequence, (Matrix){weights, conv->pitch}, conv->size * conv->size,
                                  conv->channels, outputs,
                                  (Matrix){work->turned, work->plan.conv.pitch});
    const Slice prepared =
        convolution_prepare(sequence, &work->plan, work->turned, work->transformed);

    Maps unpooled = work->spread;
    unpooled.shape = (tc_shape){conv->height, conv->width, outputs};
    unpooled.map.row *= conv->stride;
    unpooled.map.pixel *= conv->stride;
    const int side = 1 + conv->pools;
    const Window window = {.height = side, .width = side, .stride = side, .clamp = NO_CLAMP};
    pooling_add_gradient(sequence, window, images, gradient, routes, unpooled);
    convolution_add(sequence, &work->plan, images, work->spread, prepared, result, (Slice){0});
}
