/* Pooling, pointwise layers and batch normalisation, forward and back. */
#include "harness/volumes.h"
#include "ops/batch_norm.h"
#include "ops/pointwise.h"
#include "ops/pooling.h"

static const Reach MARGIN = {.padding = 1};

static Maps padded_input(Check *check, Volume volume) {
    return volume_input(check, volume, pitch_of(check->device, volume.channels), MARGIN);
}

static Maps padded_output(Check *check, int images, tc_shape shape) {
    return volume_output(check, images, shape, pitch_of(check->device, shape.channels));
}

static void describe(Check *check, int images, tc_shape shape) {
    check_describe(check, "%d of %d x %d x %d", images, shape.width, shape.height, shape.channels);
}

/* ---- Pooling ---- */

typedef struct PoolShape {
    int images;
    tc_shape in;
    Window window;
} PoolShape;

static const PoolShape POOLS[] = {{2, {5, 7, 33}, {3, 3, 2, false, {0, INFINITY}}},
                                  {1, {4, 5, 3}, {2, 2, 1, true, {-INFINITY, INFINITY}}},
                                  {1, {1, 1, 1}, {1, 1, 1, false, {-1, 1}}},
                                  {3, {13, 17, 31}, {2, 2, 2, false, {-INFINITY, INFINITY}}},
                                  {2, {11, 14, 16}, {2, 2, 3, false, {-1, 1}}},
                                  {5, {9, 6, 67}, {9, 6, 1, true, {-INFINITY, INFINITY}}}};

/* Whole numbers, so that maxima tie and values fall on the clamp's bounds. */
static tc_status pooling(Check *check, const void *given) {
    const PoolShape *shape = given;
    const Window window = shape->window;
    const int images = shape->images;
    describe(check, images, shape->in);
    const Pool pool = {window.height,   window.width,     window.stride,
                       window.averages, window.clamp.low, window.clamp.high};
    const tc_shape pooled = {(shape->in.height - window.height) / window.stride + 1,
                             (shape->in.width - window.width) / window.stride + 1,
                             shape->in.channels};
    Volume in = volume_zeros(check, images, shape->in);
    in.values = check_whole(check, volume_count(in), -6, 2);
    const Volume out = volume_zeros(check, images, pooled);
    const Volume routes = volume_zeros(check, images, pooled);
    const Volume gradient = volume_uniform(check, images, pooled);
    const Volume in_gradient = volume_zeros(check, images, shape->in);
    const Volume scales = volume_zeros(check, images, shape->in);
    reference_pool(in, pool, out, routes, volume_zeros(check, images, pooled));
    reference_pool_back(pool, gradient, routes, in_gradient);
    reference_pool_back(pool, volume_magnitudes(check, gradient), routes, scales);

    const Maps found = volume_output(check, images, pooled, pooled.channels);
    const Maps found_routes = volume_output(check, images, pooled, pooled.channels);
    const Maps found_gradient = padded_output(check, images, shape->in);
    pooling_add(&check->sequence, window, images, volume_input(check, in, in.channels, (Reach){0}),
                found, found_routes.slice);
    pooling_add_gradient(&check->sequence, window, images, padded_input(check, gradient),
                         padded_input(check, routes).slice, found_gradient);
    TRY(volume_expect(check, "out", found, images,
                      (Expected){out.values, .relative = window.averages ? 8 * ROUNDING : 0}));
    if (!window.averages)
        TRY(volume_expect(check, "routes", found_routes, images,
                          (Expected){.values = routes.values}));
    return volume_expect(check, "gradient", found_gradient, images,
                         (Expected){in_gradient.values, scales.values, .relative = 12 * ROUNDING});
}

/* ---- Pointwise ---- */

typedef struct MapShape {
    int images;
    tc_shape shape;
    bool is_padded;
} MapShape;

static const MapShape MAPS[] = {{2, {3, 4, 33}, true},
                                {2, {3, 13, 3}, false},
                                {1, {1, 1, 1}, false},
                                {7, {11, 13, 31}, true},
                                {33, {1, 1, 128}, true}};

static tc_status expect_pointwise(Check *check, const MapShape *shape, Pointwise pointwise,
                                  Volume in, Expected expected) {
    const int pitch = shape->is_padded ? pitch_of(check->device, in.channels) : in.channels;
    const Maps out = volume_output(check, in.images, shape->shape, pitch);
    describe(check, in.images, shape->shape);
    pointwise_add(&check->sequence, pointwise, in.images,
                  volume_input(check, in, pitch, (Reach){0}), out);
    return volume_expect(check, "out", out, in.images, expected);
}

static tc_status copy(Check *check, const void *given) {
    const MapShape *shape = given;
    const Volume in = volume_uniform(check, shape->images, shape->shape);
    return expect_pointwise(check, shape, (Pointwise){.formula = POINTWISE_COPY}, in,
                            (Expected){.values = in.values});
}

static tc_status hyperbolic_tangent(Check *check, const void *given) {
    const MapShape *shape = given;
    const Volume in = volume_uniform(check, shape->images, shape->shape);
    const Volume result = volume_uniform(check, shape->images, shape->shape);
    double *forward = check_zeros(check, volume_count(in));
    double *back = check_zeros(check, volume_count(in));
    for (size_t i = 0; i < volume_count(in); i++) {
        forward[i] = tanh(in.values[i]);
        back[i] = in.values[i] * (1 - pow(result.values[i], 2));
    }
    TRY(expect_pointwise(check, shape, (Pointwise){.formula = POINTWISE_TANH}, in,
                         (Expected){forward, .absolute = 0x1p-21}));
    return expect_pointwise(
        check, shape,
        (Pointwise){.formula = POINTWISE_TANH_GRADIENT, .other = padded_input(check, result)}, in,
        (Expected){back, .absolute = 3 * ROUNDING});
}

static tc_status dropout(Check *check, const void *given) {
    const MapShape *shape = given;
    const Step step = {.first_image = 3, .random_key = (int)(random_word(&check->random) / 2)};
    const Pointwise pointwise = {.formula = POINTWISE_DROPOUT,
                                 .rate = 0.25F,
                                 .random_stream = 77,
                                 .step =
                                     check_input_words(check, &step, sizeof step / sizeof(float))};
    const Volume in = volume_uniform(check, shape->images, shape->shape);
    const size_t skipped = step.first_image * volume_count(in) / in.images;
    double *expected = check_zeros(check, volume_count(in));
    for (size_t i = 0; i < volume_count(in); i++)
        if (reference_random(step.random_key ^ pointwise.random_stream, (uint32_t)(skipped + i)) >=
            0.25)
            expected[i] = in.values[i] / 0.75;
    return expect_pointwise(check, shape, pointwise, in,
                            (Expected){expected, .relative = 8 * ROUNDING});
}

/* ---- Batch normalisation ---- */

static const MapShape NORMS[] = {
    {3, {3, 4, 33}, true}, {9, {1, 1, 1}, true}, {7, {31, 13, 24}, true}};

/* Two rows of whole vectors, with zeros in the spare channels. */
static double *pair_of(Check *check, const double *first, const double *second, int channels) {
    const size_t pitch = pitch_of(check->device, channels);
    double *pair = check_zeros(check, 2 * pitch);
    for (int c = 0; c < channels; c++) {
        pair[c] = first[c];
        pair[pitch + c] = second[c];
    }
    return pair;
}

static tc_status expect_norm(Check *check, const MapShape *shape, Store *store) {
    const int images = shape->images;
    const int channels = shape->shape.channels;
    const size_t pair_floats = 2 * (size_t)pitch_of(check->device, channels);
    const Volume in = volume_uniform(check, images, shape->shape);
    const Volume gradient = volume_uniform(check, images, shape->shape);
    const Volume out = volume_zeros(check, images, shape->shape);
    const Volume in_gradient = volume_zeros(check, images, shape->shape);
    const Norm norm = {check_uniform(check, channels, 0.5F, 1),
                       check_uniform(check, channels, -1, 1), check_zeros(check, channels),
                       check_zeros(check, channels)};
    const Norm norm_gradient = {.scale = check_zeros(check, channels),
                                .shift = check_zeros(check, channels)};
    reference_measure(in, norm);
    reference_normalise(in, norm, out);
    reference_normalise_back(in, norm, gradient, in_gradient, norm_gradient);

    double *mean = check_uniform(check, channels, -0.25F, 0.25F);
    double *variance = check_uniform(check, channels, 0.5F, 1);
    BatchNorm work = {
        .scale_and_shift =
            check_input(check, pair_of(check, norm.scale, norm.shift, channels), pair_floats),
        .running = check_state(check, pair_of(check, mean, variance, channels), pair_floats)};
    const double count = (double)images * in.height * in.width;
    for (int c = 0; c < channels; c++) {
        mean[c] = 0.9 * mean[c] + 0.1 * norm.mean[c];
        variance[c] = 0.9 * variance[c] + 0.1 * norm.variance[c] * count / (count - 1);
    }
    batch_norm_allocate(store, &work, channels);
    TRY(store->status);
    const Maps input = padded_input(check, in);
    const Maps found = padded_output(check, images, shape->shape);
    const Maps found_gradient = padded_output(check, images, shape->shape);
    const Slice found_pair = check_output(check, pair_floats);
    batch_norm_add(&check->sequence, &work, images, input, found);
    batch_norm_add_gradient(&check->sequence, &work, images, input, padded_input(check, gradient),
                            found_pair, found_gradient);

    /* Every term is about 1 in size, and a mean of n of them is within n roundings. */
    const double error = (count + 64) * ROUNDING;
    TRY(volume_expect(check, "out", found, images, (Expected){out.values, .absolute = error}));
    TRY(check_expect(check, "running", work.running, pair_floats,
                     (Expected){pair_of(check, mean, variance, channels), .absolute = error}));
    TRY(check_expect(check, "gradient of scale and shift", found_pair, pair_floats,
                     (Expected){pair_of(check, norm_gradient.scale, norm_gradient.shift, channels),
                                .absolute = sqrt(count) * error}));
    return volume_expect(check, "gradient", found_gradient, images,
                         (Expected){in_gradient.values, .absolute = error});
}

static tc_status batch_norm(Check *check, const void *given) {
    const MapShape *shape = given;
    describe(check, shape->images, shape->shape);
    Store store = {.device = check->device};
    const tc_status status = expect_norm(check, shape, &store);
    store_release(&store);
    return status;
}

const Case LAYER_CASES[] = {
    CASE("pooling", pooling, POOLS, 3),        CASE("copy", copy, MAPS, 3),
    CASE("tanh", hyperbolic_tangent, MAPS, 3), CASE("dropout", dropout, MAPS, 3),
    CASE("batch-norm", batch_norm, NORMS, 2),  {0}};
