/* From a net of floats to one of bytes. */
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "net/runner.h"

enum {
    CALIBRATION_BATCH = 32
};

/* ---- Measuring the inputs of layers ---- */

static void widen(Clamp *range, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        range->low = values[i] < range->low ? values[i] : range->low;
        range->high = values[i] > range->high ? values[i] : range->high;
    }
}

/* Margins and spare channels hold zeros, which every range includes. */
static tc_status measure_part(tc_runner *runner, const float *images, size_t count, Clamp *ranges) {
    const Plan *plan = &runner->plan;
    AUTO_FREE float *scores = NULL;
    TRY(ALLOCATE(scores, count * plan->maps[plan->count].shape.channels));
    TRY(tc_runner_score(runner, images, count, scores));
    widen(&ranges[plan->stages[0].layer], images, count * shape_values(plan->maps[0].shape));
    for (int i = 1; i < plan->count; i++) {
        const size_t floats = count * plan->maps[i].map.image;
        AUTO_FREE float *values = NULL;
        TRY(ALLOCATE(values, floats));
        TRY(slice_read(plan->maps[i].slice, values, floats));
        if (!all_finite(values, floats))
            return FAIL(TC_BAD_DATA, "the input of layer %d is not finite",
                        plan->stages[i].layer + 1);
        widen(&ranges[plan->stages[i].layer], values, floats);
    }
    return TC_OK;
}

static tc_status measure(tc_device *device, const tc_net *net, const float *images, size_t count,
                         Clamp *ranges) {
    const size_t pixels = shape_values(net->info.input);
    tc_runner *runner;
    TRY(tc_runner_create(
        device, net, &(tc_runner_options){.batch = CALIBRATION_BATCH, .method = TC_METHOD_FUSED},
        &runner));
    const size_t most = runner->capacity;
    tc_status status = TC_OK;
    for (size_t first = 0; first < count && status == TC_OK; first += most)
        status = measure_part(runner, images + first * pixels,
                              count - first < most ? count - first : most, ranges);
    tc_runner_destroy(runner);
    return status;
}

/* ---- Rounding the weights ---- */

/* The largest weight becomes 127, unless the bias or the worst sum would then be too large.
 * Rounding can double a weight, and the bounds leave room for that. */
static float step_for(const tc_tensor *weight, const tc_tensor *bias, size_t output,
                      float input_step) {
    double largest = 0;
    double magnitude = 0;
    for (size_t i = output; i < weight->count; i += bias->count) {
        largest = fabsf(weight->values[i]) > largest ? fabsf(weight->values[i]) : largest;
        magnitude += fabsf(weight->values[i]);
    }
    const double for_sums = magnitude * UINT8_MAX * 2 / (INT32_MAX - NARROW_LARGEST_BIAS);
    const double for_bias =
        fmax(fabsf(bias->values[output]) / NARROW_LARGEST_BIAS, NARROW_SMALLEST_SCALE) * 2 /
        input_step;
    return (float)fmax(largest / INT8_MAX, fmax(for_sums, for_bias));
}

static void round_layer(const tc_tensor *from, Clamp range, const tc_tensor *to) {
    const float input_step = fmaxf((range.high - range.low) / UINT8_MAX, 1e-10F);
    to[TENSOR_INPUT].values[0] = input_step;
    to[TENSOR_INPUT].values[1] = rintf(fabsf(range.low) / input_step);
    const size_t outputs = from[TENSOR_BIAS].count;
    float *steps = to[TENSOR_STEP].values;
    memcpy(to[TENSOR_BIAS].values, from[TENSOR_BIAS].values, outputs * sizeof(float));
    for (size_t output = 0; output < outputs; output++)
        steps[output] = step_for(&from[TENSOR_WEIGHT], &from[TENSOR_BIAS], output, input_step);
    for (size_t i = 0; i < from[TENSOR_WEIGHT].count; i++)
        to[TENSOR_WEIGHT].values[i] =
            rintf(from[TENSOR_WEIGHT].values[i] / steps[i % outputs]) * steps[i % outputs];
}

static tc_status convert(tc_device *device, tc_net *net, const float *images, size_t count,
                         tc_net **quantized) {
    Clamp ranges[NET_MOST_LAYERS] = {{0}};
    tc_layer layers[NET_MOST_LAYERS];
    size_t sources[NET_MOST_LAYERS];
    size_t kept = 0;
    for (size_t i = 0; i < net->info.layer_count; i++) {
        const tc_layer layer = net->layers[i];
        if (layer.kind == TC_LAYER_DROPOUT || layer.kind == TC_LAYER_BATCH_NORM)
            continue;
        sources[kept] = i;
        layers[kept] = layer;
        layers[kept++].is_int8 = layer.outputs > 0;
    }
    TRY(tc_net_create(net->info.input, layers, kept, 0, quantized));
    REQUIRE((*quantized)->info.is_int8, "the net has no weights to quantise");
    TRY(measure(device, net, images, count, ranges));
    net_fold_batch_norms(net);
    for (size_t i = 0; i < kept; i++)
        if (layers[i].is_int8)
            round_layer(net_tensor_of(net, sources[i], 0), ranges[sources[i]],
                        net_tensor_of(*quantized, i, 0));
    return TC_OK;
}

tc_status tc_net_quantize(tc_device *device, const tc_net *net, const float *images, size_t count,
                          tc_net **quantized) {
    REQUIRE(quantized, "there is nowhere to put the net");
    *quantized = NULL;
    REQUIRE(device && net && images && count, "quantising needs a device, a net and images");
    REQUIRE(!net->info.is_int8, "the net is already int8");
    tc_net *copy;
    TRY(tc_net_copy(net, &copy));
    const tc_status status = convert(device, copy, images, count, quantized);
    tc_net_destroy(copy);
    if (status != TC_OK) {
        tc_net_destroy(*quantized);
        *quantized = NULL;
    }
    return status;
}
