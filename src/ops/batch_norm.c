#include "ops/batch_norm.h"

#include "kernels/batch_norm.h"
#include "kernels/moments.h"
#include "ops/matrix.h"
#include "ops/pointwise.h"

static int most_slices(const tc_device *device, int pitch) {
    return larger(divide_up((int64_t)grid_breadth(device) * device->traits.lanes, pitch), 32);
}

void batch_norm_allocate(Store *store, BatchNorm *norm, int channels) {
    const size_t pitch = pitch_of(store->device, channels);
    norm->partial = store_floats(store, 2 * pitch * most_slices(store->device, (int)pitch));
    norm->totals = store_floats(store, 2 * pitch);
    norm->factors = store_floats(store, FACTOR_ROWS * pitch);
}

/* Going forward, `gradient` is empty. */
static void add_factors(Sequence *sequence, const BatchNorm *norm, int images, Maps in,
                        Maps gradient, Slice centres, Slice results) {
    const tc_device *device = sequence->device;
    const int pitch = pitch_of(device, in.shape.channels);
    const int vectors = pitch / device->traits.lanes;
    const int rows = images * in.shape.height;
    const moments_args sums = {.in = in.map,
                               .gradient = gradient.map,
                               .images = images,
                               .height = in.shape.height,
                               .width = in.shape.width,
                               .pitch = pitch,
                               .slices = smaller(most_slices(device, pitch), rows),
                               .goes_back = gradient.slice.buffer != NULL};
    LAUNCH(sequence, moments, grid_spread(device, moments_kernel.variants, sums.slices * vectors),
           sums, .input = in.slice, .gradient = gradient.slice, .centres = centres,
           .partial = norm->partial);
    matrix_add_row_sum(sequence, (Matrix){norm->partial, 2 * pitch}, sums.slices, 2 * pitch,
                       norm->totals);

    const batch_norm_args args = {.pitch = pitch,
                                  .count = (float)rows * (float)in.shape.width,
                                  .epsilon = BATCH_NORM_EPSILON,
                                  .momentum = BATCH_NORM_MOMENTUM,
                                  .goes_back = sums.goes_back};
    LAUNCH(sequence, batch_norm, grid_spread(device, batch_norm_kernel.variants, vectors), args,
           .totals = norm->totals, .scale_and_shift = norm->scale_and_shift,
           .factors = norm->factors, .results = results);
}

static Pointwise affine(const BatchNorm *norm, Maps in) {
    return (Pointwise){.formula = POINTWISE_AFFINE, .other = in, .factors = norm->factors};
}

void batch_norm_add(Sequence *sequence, const BatchNorm *norm, int images, Maps in, Maps out) {
    add_factors(sequence, norm, images, in, (Maps){0}, norm->running, norm->running);
    pointwise_add(sequence, affine(norm, in), images, in, out);
}

void batch_norm_add_gradient(Sequence *sequence, const BatchNorm *norm, int images, Maps in,
                             Maps gradient, Slice pair_gradient, Maps result) {
    const size_t pitch = pitch_of(sequence->device, in.shape.channels);
    add_factors(sequence, norm, images, in, gradient,
                slice_after(norm->factors, FACTOR_MEAN * pitch), pair_gradient);
    pointwise_add(sequence, affine(norm, in), images, gradient, result);
}
