/* Convolutions by each algorithm, and their gradients, against the definition. */
#include "harness/volumes.h"
#include "ops/convolution_gradient.h"
#include "ops/line_buffer.h"

typedef struct Shape {
    int images;
    tc_shape in;
    int outputs, size, stride, padding;
    bool pools;
    Clamp clamp;
    bool is_whole; /* small integers: direct sums are exact, and maxima tie */
} Shape;

#define RELU                                                                                       \
    { 0, INFINITY }
#define HARD_TANH                                                                                  \
    { -1, 1 }
#define NONE                                                                                       \
    { -INFINITY, INFINITY }

static const Shape ANY_SIZE[] = {{2, {6, 9, 2}, 33, 3, 1, 1, true, RELU, true},
                                 {1, {7, 6, 1}, 5, 2, 2, 1, false, HARD_TANH, false},
                                 {1, {1, 1, 1}, 1, 1, 1, 0, false, NONE, false},
                                 {3, {17, 23, 3}, 24, 3, 1, 0, true, RELU, false},
                                 {2, {13, 11, 7}, 64, 3, 1, 1, false, RELU, false},
                                 {3, {21, 25, 1}, 32, 3, 1, 0, true, RELU, false},
                                 {2, {9, 8, 20}, 32, 3, 1, 1, true, RELU, false},
                                 {2, {7, 8, 4}, 9, 2, 1, 0, false, RELU, false},
                                 {2, {19, 16, 5}, 31, 5, 2, 2, true, NONE, false},
                                 {1, {20, 21, 3}, 17, 7, 3, 0, false, NONE, false},
                                 {1, {9, 12, 2}, 32, 6, 1, 5, true, HARD_TANH, false},
                                 {2, {5, 5, 67}, 48, 1, 1, 0, false, RELU, false}};

static const Shape THREE_BY_THREE[] = {{2, {6, 7, 5}, 33, 3, 1, 1, true, RELU, false},
                                       {1, {3, 3, 1}, 1, 3, 1, 0, false, NONE, false},
                                       {3, {30, 30, 32}, 32, 3, 1, 0, true, RELU, false},
                                       {2, {11, 17, 24}, 48, 3, 1, 1, false, HARD_TANH, false},
                                       {1, {13, 9, 67}, 64, 3, 1, 2, true, NONE, false},
                                       {5, {7, 5, 31}, 96, 3, 1, 0, false, RELU, false}};

/* One convolution as the reference computes it. */
typedef struct Layer {
    Volume in;
    Filters filters;
    Pool pool;
    Volume sums, out, routes, margins;
    size_t weight_count;
} Layer;

static Layer make_layer(Check *check, const Shape *shape, Volume in) {
    const int side = 1 + shape->pools;
    const int slack = 2 * shape->padding - shape->size;
    const tc_shape full = {(in.height + slack) / shape->stride + 1,
                           (in.width + slack) / shape->stride + 1, shape->outputs};
    const tc_shape pooled = {full.height / side, full.width / side, shape->outputs};
    const size_t count = (size_t)shape->size * shape->size * in.channels * shape->outputs;
    double *weights = shape->is_whole ? check_whole(check, count + shape->outputs, -1, 1)
                                      : check_uniform(check, count + shape->outputs, -1, 1);
    const Layer layer = {.in = in,
                         .filters = {shape->size, shape->size, shape->stride, shape->padding,
                                     weights, weights + count},
                         .pool = {side, side, side, false, shape->clamp.low, shape->clamp.high},
                         .sums = volume_zeros(check, in.images, full),
                         .out = volume_zeros(check, in.images, pooled),
                         .routes = volume_zeros(check, in.images, pooled),
                         .margins = volume_zeros(check, in.images, pooled),
                         .weight_count = count};
    reference_convolve(in, layer.filters, layer.sums);
    reference_pool(layer.sums, layer.pool, layer.out, layer.routes, layer.margins);
    return layer;
}

static Layer first_layer(Check *check, const Shape *shape) {
    check_describe(check, "%d of %d x %d x %d to %d, size %d, stride %d, padding %d%s",
                   shape->images, shape->in.width, shape->in.height, shape->in.channels,
                   shape->outputs, shape->size, shape->stride, shape->padding,
                   shape->pools ? ", pooled" : "");
    Volume in = volume_uniform(check, shape->images, shape->in);
    if (shape->is_whole)
        in.values = check_whole(check, volume_count(in), -1, 1);
    return make_layer(check, shape, in);
}

static Filters filter_magnitudes(Check *check, const Layer *layer) {
    Filters filters = layer->filters;
    filters.weights =
        check_magnitudes(check, filters.weights, layer->weight_count + layer->out.channels);
    filters.bias = filters.weights + layer->weight_count;
    return filters;
}

static ConvolutionPlan plan_for(Check *check, const Layer *layer, Algorithm algorithm) {
    const int channels = layer->in.channels;
    return convolution_plan(
        check->device, (ConvolutionJob){.channels = channels,
                                        .in_pitch = algorithm == ALGORITHM_DIRECT
                                                        ? channels
                                                        : pitch_of(check->device, channels),
                                        .out = volume_shape(layer->out),
                                        .size = layer->filters.width,
                                        .stride = layer->filters.stride,
                                        .padding = layer->filters.padding,
                                        .pools = layer->pool.width == 2,
                                        .clamp = {(float)layer->pool.low, (float)layer->pool.high},
                                        .images = layer->in.images,
                                        .algorithm = algorithm});
}

/* Weights and then the bias, with zeros in the spare channels. */
static double *pad_rows(Check *check, const double *rows, const ConvolutionPlan *plan) {
    const size_t outputs = plan->job.out.channels;
    double *padded = check_zeros(check, plan->weight_floats);
    for (size_t i = 0; i < plan->weight_floats / plan->conv.pitch * outputs; i++)
        padded[i / outputs * plan->conv.pitch + i % outputs] = rows[i];
    return padded;
}

static Slice upload_weights(Check *check, const Layer *layer, const ConvolutionPlan *plan) {
    return check_input(check, pad_rows(check, layer->filters.weights, plan), plan->weight_floats);
}

static Slice prepare_weights(Check *check, const Layer *layer, const ConvolutionPlan *plan) {
    const size_t floats = plan->transformed_floats;
    return convolution_prepare(&check->sequence, plan, upload_weights(check, layer, plan),
                               check_state(check, check_zeros(check, floats), floats));
}

/* A sum of n terms is within n roundings of their magnitudes. Winograd's sums run over the channels
 * and through the transforms, which mix all of a tile's inputs and magnify them: by 16 and 860 at
 * the very worst for m = 2 and 4, and for random signs by less than is allowed here. */
static Expected bound_for(const ConvolutionPlan *plan) {
    const Convolution *conv = &plan->conv;
    if (!plan->m)
        return (Expected){.relative = (conv->size * conv->size * conv->channels + 2) * ROUNDING};
    return (Expected){.relative = (conv->channels + 20) * (plan->m == 2 ? 1 : 8) * ROUNDING,
                      .nmse = plan->m == 2 ? 1e-12 : 1e-10};
}

/* For Winograd, as if every input, padding included, were as large as the largest. */
static double *output_scales(Check *check, const Layer *layer, bool is_winograd) {
    const Filters filters = filter_magnitudes(check, layer);
    const Volume in = volume_magnitudes(check, layer->in);
    const Volume scales = volume_zeros(check, in.images, volume_shape(layer->out));
    if (is_winograd) {
        double largest = 1;
        for (size_t i = 0; i < volume_count(in); i++)
            largest = fmax(largest, in.values[i]);
        for (size_t i = 0; i < layer->weight_count + scales.channels; i++)
            scales.values[i % scales.channels] += largest * filters.weights[i];
        for (size_t i = scales.channels; i < volume_count(scales); i++)
            scales.values[i] = scales.values[i - scales.channels];
        return scales.values;
    }
    const Volume sums = volume_zeros(check, in.images, volume_shape(layer->sums));
    const Volume unused = volume_zeros(check, in.images, volume_shape(scales));
    Pool pool = layer->pool;
    pool.high = INFINITY;
    reference_convolve(in, filters, sums);
    reference_pool(sums, pool, scales, unused, unused);
    return scales.values;
}

static tc_status forward(Check *check, const Shape *shape, Algorithm algorithm) {
    const Layer layer = first_layer(check, shape);
    const ConvolutionPlan plan = plan_for(check, &layer, algorithm);
    const Maps out = volume_output(check, shape->images, plan.job.out, plan.conv.pitch);
    const Maps routes = volume_output(check, shape->images, plan.job.out, plan.conv.pitch);
    convolution_add(&check->sequence, &plan, shape->images,
                    volume_input(check, layer.in, plan.job.in_pitch, plan.reach),
                    prepare_weights(check, &layer, &plan), out, routes.slice);

    Expected expected = shape->is_whole ? (Expected){0} : bound_for(&plan);
    expected.values = layer.out.values;
    expected.scales = output_scales(check, &layer, plan.m);
    TRY(volume_expect(check, "out", out, shape->images, expected));

    /* A route may go either way if rounding can decide it. */
    double *doubt = check_zeros(check, volume_count(layer.out));
    for (size_t i = 0; i < volume_count(layer.out); i++)
        doubt[i] =
            layer.margins.values[i] < 2 * expected.relative * expected.scales[i] ? INFINITY : 0;
    return volume_expect(check, "routes", routes, shape->images,
                         (Expected){.values = layer.routes.values, .scales = doubt});
}

static tc_status direct(Check *check, const void *shape) {
    return forward(check, shape, ALGORITHM_DIRECT);
}

static tc_status winograd(Check *check, const void *shape) {
    return forward(check, shape, ALGORITHM_WINOGRAD);
}

/* ---- Two joined by a line buffer ---- */

typedef struct Pair {
    Shape first, second;
} Pair;

/* The first is exact, so that all of the error is the second's. */
#define PAIR(images, height, width, channels, middle, outputs, padding, pools)                     \
    {                                                                                              \
        {images, {height, width, channels}, middle, 3, 1, padding, true, RELU, true}, {            \
            images, {0}, outputs, 3, 1, padding, pools, HARD_TANH, false                           \
        }                                                                                          \
    }
static const Pair PAIRS[] = {
    PAIR(2, 12, 9, 1, 5, 32, 1, true),    PAIR(3, 64, 64, 1, 32, 32, 0, true),
    PAIR(2, 45, 38, 3, 24, 48, 0, false), PAIR(2, 30, 21, 3, 32, 32, 1, true),
    PAIR(19, 41, 7, 2, 16, 32, 1, false), PAIR(1, 23, 131, 1, 17, 31, 2, true)};

static tc_status lines(Check *check, const void *given) {
    const Pair *pair = given;
    const int images = pair->first.images;
    const Layer first = first_layer(check, &pair->first);
    const Layer second = make_layer(check, &pair->second, first.out);
    /* The variation is for the joined kernel; its halves are planned as usual. */
    const int variation = check->device->trial.variation;
    check->device->trial.variation = 0;
    const ConvolutionPlan first_plan = plan_for(check, &first, ALGORITHM_DIRECT);
    const ConvolutionPlan second_plan = plan_for(check, &second, ALGORITHM_WINOGRAD);
    check->device->trial.variation = variation;
    const LinesPlan plan = lines_plan(check->device, &first_plan, &second_plan);
    if (!plan.variant)
        return TC_OK; /* no variant suits this shape; the coverage check sees to the rest */

    const size_t ring_floats = lines_ring_floats(check->device, &plan, images);
    const Maps out = volume_output(check, images, second_plan.job.out, second_plan.conv.pitch);
    const LinesLink producer = {&first_plan, prepare_weights(check, &first, &first_plan)};
    const LinesLink consumer = {&second_plan, prepare_weights(check, &second, &second_plan)};
    lines_add(&check->sequence, &plan, images,
              volume_input(check, first.in, first.in.channels, plan.reach), producer,
              check_state(check, check_zeros(check, ring_floats), ring_floats), consumer, out);
    Expected expected = bound_for(&second_plan);
    expected.values = second.out.values;
    expected.scales = output_scales(check, &second, true);
    expected.nmse *=
        1000; /* the clamp shrinks these outputs some thirtyfold, and not their errors */
    return volume_expect(check, "out", out, images, expected);
}

/* ---- Gradients ---- */

typedef struct Gradients {
    Volume in;
    double *weights; /* and then the bias */
} Gradients;

static Gradients go_back(Check *check, const Layer *layer, Volume in, Filters filters,
                         Volume gradient) {
    const Volume unpooled = volume_zeros(check, in.images, volume_shape(layer->sums));
    const Gradients result = {volume_zeros(check, in.images, volume_shape(in)),
                              check_zeros(check, layer->weight_count + gradient.channels)};
    reference_pool_back(layer->pool, gradient, layer->routes, unpooled);
    reference_convolve_back(
        in, filters, unpooled, result.in,
        (Filters){.weights = result.weights, .bias = result.weights + layer->weight_count});
    return result;
}

static tc_status expect_gradients(Check *check, const Layer *layer, Store *store) {
    const int images = layer->in.images;
    const Volume gradient = volume_uniform(check, images, volume_shape(layer->out));
    const Gradients expected = go_back(check, layer, layer->in, layer->filters, gradient);
    const Gradients scales =
        go_back(check, layer, volume_magnitudes(check, layer->in), filter_magnitudes(check, layer),
                volume_magnitudes(check, gradient));

    const ConvolutionPlan plan = plan_for(check, layer, ALGORITHM_DIRECT);
    InputGradient input_work;
    TRY(input_gradient_plan(check->device, &plan, volume_shape(layer->in), &input_work));
    input_gradient_allocate(store, &input_work, images);
    const FilterGradient filter_work = filter_gradient_create(store, &plan, images);
    const Maps after = volume_input(check, gradient, plan.conv.pitch, (Reach){0});
    const Slice routes = volume_input(check, layer->routes, plan.conv.pitch, (Reach){0}).slice;
    const Maps before =
        volume_output(check, images, volume_shape(layer->in), input_work.plan.conv.pitch);
    const Slice result = check_output(check, plan.weight_floats);
    TRY(store->status);
    filter_gradient_add(&check->sequence, &plan, &filter_work, images,
                        volume_input(check, layer->in, plan.job.in_pitch, plan.reach), after,
                        routes, result);
    input_gradient_add(&check->sequence, &plan, &input_work, images,
                       upload_weights(check, layer, &plan), after, routes, before);

    const double terms = (double)images * layer->sums.height * layer->sums.width;
    TRY(check_expect(check, "filter gradient", result, plan.weight_floats,
                     (Expected){pad_rows(check, expected.weights, &plan),
                                pad_rows(check, scales.weights, &plan),
                                .relative = (terms + 2) * ROUNDING}));
    Expected bound = bound_for(&input_work.plan);
    bound.values = expected.in.values;
    bound.scales = scales.in.values;
    return volume_expect(check, "input gradient", before, images, bound);
}

static tc_status gradients(Check *check, const void *shape) {
    const Layer layer = first_layer(check, shape);
    Store store = {.device = check->device};
    const tc_status status = expect_gradients(check, &layer, &store);
    store_release(&store);
    return status;
}

const Case CONVOLUTION_CASES[] = {CASE("direct", direct, ANY_SIZE, 3),
                                  CASE("winograd", winograd, THREE_BY_THREE, 2),
                                  CASE("lines", lines, PAIRS, 1),
                                  CASE("convolution-gradients", gradients, ANY_SIZE, 3),
                                  {0}};
