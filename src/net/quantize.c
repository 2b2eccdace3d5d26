/* From a net of floats to one of bytes. */
#include <stdlib.h>
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "core/order.h"
#include "net/runner.h"

enum {
    CALIBRATION_BATCH = 32
};

/* ---- Measuring the inputs of layers ---- */

/* What the images make of a layer's input. */
typedef struct Survey {
    Clamp range;
    float *depths, *heights; /* how far each image goes below and above 0 */
    size_t seen;
    tc_shape shape; /* without the pixels that no layer reads */
    double *means;  /* of each value of the map */
} Survey;

/* The greatest extent, but at most twice what all but one image in a hundred keep within. Otherwise
 * one odd image, such as a nearly blank film, would coarsen the steps for all. */
static float reach(float *extents, size_t count) {
    qsort(extents, count, sizeof *extents, by_rising_float);
    const float greatest = extents[count - 1];
    const float usual = extents[count - 1 - (count + 80) / 100];
    return usual > 0 ? fminf(greatest, 2 * usual) : greatest;
}

static tc_status add_to_survey(Survey *survey, tc_shape shape, Map map, const float *values,
                               size_t images, size_t total) {
    if (!survey->means) {
        TRY(ALLOCATE(survey->means, shape_values(shape)));
        TRY(ALLOCATE(survey->depths, total));
        TRY(ALLOCATE(survey->heights, total));
    }
    survey->shape = shape;
    const double share = 1 / (double)total;
    for (size_t image = 0; image < images; image++) {
        Clamp range = {0, 0};
        double *mean = survey->means;
        for (int place = 0; place < shape.height * shape.width; place++) {
            const float *pixel = values + map.start + image * map.image +
                                 place / shape.width * map.row + place % shape.width * map.pixel;
            for (int i = 0; i < shape.channels; i++) {
                range.low = pixel[i] < range.low ? pixel[i] : range.low;
                range.high = pixel[i] > range.high ? pixel[i] : range.high;
                *mean++ += pixel[i] * share;
            }
        }
        survey->depths[survey->seen] = -range.low;
        survey->heights[survey->seen++] = range.high;
    }
    if (survey->seen == total)
        survey->range = (Clamp){-reach(survey->depths, total), reach(survey->heights, total)};
    return TC_OK;
}

static tc_status measure_part(tc_runner *runner, const float *images, size_t count, size_t total,
                              Survey *surveys) {
    const Plan *plan = &runner->plan;
    AUTO_FREE float *scores = NULL;
    TRY(ALLOCATE(scores, count * plan->maps[plan->count].shape.channels));
    TRY(tc_runner_score(runner, images, count, scores));
    const tc_shape input = plan->maps[0].shape;
    const Map plain = {0, (int)shape_values(input), input.width * input.channels, input.channels,
                       -1};
    TRY(add_to_survey(&surveys[plan->stages[0].layer], input, plain, images, count, total));
    for (int i = 1; i < plan->count; i++) {
        const Maps *maps = &plan->maps[i];
        const size_t floats = count * maps->map.image;
        AUTO_FREE float *values = NULL;
        TRY(ALLOCATE(values, floats));
        TRY(slice_read(maps->slice, values, floats));
        if (!all_finite(values, floats))
            return FAIL(TC_BAD_DATA, "the input of layer %d is not finite",
                        plan->stages[i].layer + 1);
        TRY(add_to_survey(&surveys[plan->stages[i].layer], maps->shape, maps->map, values, count,
                          total));
    }
    return TC_OK;
}

static tc_status measure(tc_device *device, const tc_net *net, const float *images, size_t count,
                         Survey *surveys) {
    const size_t pixels = shape_values(net->info.input);
    tc_runner *runner;
    TRY(tc_runner_create(
        device, net, &(tc_runner_options){.batch = CALIBRATION_BATCH, .method = TC_METHOD_FUSED},
        &runner));
    const size_t most = runner->capacity;
    tc_status status = TC_OK;
    for (size_t first = 0; first < count && status == TC_OK; first += most)
        status = measure_part(runner, images + first * pixels,
                              count - first < most ? count - first : most, count, surveys);
    tc_runner_destroy(runner);
    return status;
}

/* ---- Rounding the weights ---- */

/* The largest weight becomes 127, unless the bias or the worst sum would then be too large.
 * Rounding can make the weights four times as large, and the bounds leave room for that. */
static float step_for(double largest, double magnitude, float bias, float input_step) {
    const double for_sums = magnitude * UINT8_MAX * 4 / (INT32_MAX - NARROW_LARGEST_BIAS);
    const double for_bias =
        fmax(fabsf(bias) / NARROW_LARGEST_BIAS, NARROW_SMALLEST_SCALE) * 2 / input_step;
    return (float)fmax(largest / INT8_MAX, fmax(for_sums, for_bias));
}

/* Row by row, since a column of a large matrix has a cache line for each weight. */
static tc_status choose_steps(const tc_tensor *weight, const tc_tensor *bias, float input_step,
                              float *steps) {
    AUTO_FREE double *magnitudes = NULL;
    TRY(ALLOCATE(magnitudes, bias->count));
    float *largest = steps;
    for (const float *row = weight->values; row < weight->values + weight->count;
         row += bias->count)
        for (size_t output = 0; output < bias->count; output++) {
            const float size = fabsf(row[output]);
            largest[output] = size > largest[output] ? size : largest[output];
            magnitudes[output] += size;
        }
    for (size_t output = 0; output < bias->count; output++)
        steps[output] =
            step_for(largest[output], magnitudes[output], bias->values[output], input_step);
    return TC_OK;
}

/* The mean of what one row of the layer's weights multiplies. */
static double mean_input(const tc_net *net, size_t index, const Survey *survey, int row) {
    const double *means = survey->means;
    const tc_layer *layer = &net->layers[index];
    if (layer->kind == TC_LAYER_DENSE)
        return means[row];
    const tc_shape in = survey->shape;
    tc_shape out = in;
    net_slide_window(layer, &out);
    const int top = row / in.channels / layer->size - layer->padding;
    const int left = row / in.channels % layer->size - layer->padding;
    double sum = 0;
    for (int y = top; y < top + out.height * layer->stride; y += layer->stride)
        for (int x = left; x < left + out.width * layer->stride; x += layer->stride)
            if (y >= 0 && y < in.height && x >= 0 && x < in.width)
                sum += means[(y * in.width + x) * in.channels + row % in.channels];
    return sum / out.height / out.width;
}

/* Neighbouring pixels are alike, so over a window it is the sum of the rounding errors that counts.
 * If that is above half a step, this rounds the weight that was nearest a tie the other way. */
static bool rebalance(const float *exact, float *rounded, int taps, size_t spacing, float step) {
    float owed = 0;
    for (size_t i = 0; i < taps * spacing; i += spacing)
        owed += exact[i] - rounded[i];
    const float move = copysignf(step, owed);
    float *chosen = NULL;
    float farthest = 0;
    for (size_t i = 0; fabsf(owed) > 0.51F * step && i < taps * spacing; i += spacing) {
        const float distance = (exact[i] - rounded[i]) / move;
        if (distance > farthest && fabsf(rounded[i] + move) < (INT8_MAX + 0.5F) * step) {
            farthest = distance;
            chosen = &rounded[i];
        }
    }
    if (chosen)
        *chosen = rintf((*chosen + move) / step) * step;
    return chosen != NULL;
}

/* `to` starts as zeros. */
static tc_status round_layer(const tc_net *net, size_t index, const Survey *survey,
                             const tc_tensor *to) {
    const tc_tensor *from = net_tensor_of(net, index, 0);
    const Clamp range = survey->range;
    const float input_step = fmaxf((range.high - range.low) / UINT8_MAX, 1e-10F);
    to[TENSOR_INPUT].values[0] = input_step;
    to[TENSOR_INPUT].values[1] = rintf(fabsf(range.low) / input_step);
    const size_t outputs = from[TENSOR_BIAS].count;
    float *steps = to[TENSOR_STEP].values;
    float *biases = to[TENSOR_BIAS].values;
    memcpy(biases, from[TENSOR_BIAS].values, outputs * sizeof(float));
    TRY(choose_steps(&from[TENSOR_WEIGHT], &from[TENSOR_BIAS], input_step, steps));
    const float *exact = from[TENSOR_WEIGHT].values;
    float *rounded = to[TENSOR_WEIGHT].values;
    for (size_t row = 0; row < from[TENSOR_WEIGHT].count; row += outputs)
        for (size_t output = 0; output < outputs; output++)
            rounded[row + output] = rintf(exact[row + output] / steps[output]) * steps[output];
    const size_t spacing = outputs * net->shapes[index].channels;
    const int taps = net->layers[index].size * net->layers[index].size;
    for (size_t first = 0; taps > 1 && first < spacing; first++)
        while (rebalance(exact + first, rounded + first, taps, spacing, steps[first % outputs]))
            continue;
    /* Rounding shifts each output by a constant too, which no pooling averages away. */
    for (int row = 0; row < (int)(from[TENSOR_WEIGHT].count / outputs); row++) {
        const double mean = mean_input(net, index, survey, row);
        for (size_t output = 0; output < outputs; output++)
            biases[output] += (float)(mean * (*exact++ - *rounded++));
    }
    return TC_OK;
}

static tc_status convert(tc_device *device, tc_net *net, const float *images, size_t count,
                         Survey *surveys, tc_net **quantized) {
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
    TRY(net_create_blank(net->info.input, layers, kept, quantized));
    REQUIRE((*quantized)->info.is_int8, "the net has no weights to quantise");
    TRY(measure(device, net, images, count, surveys));
    net_fold_batch_norms(net);
    for (size_t i = 0; i < kept; i++)
        if (layers[i].is_int8)
            TRY(round_layer(net, sources[i], &surveys[sources[i]],
                            net_tensor_of(*quantized, i, 0)));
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
    Survey surveys[NET_MOST_LAYERS] = {0};
    const tc_status status = convert(device, copy, images, count, surveys, quantized);
    for (size_t i = 0; i < NET_MOST_LAYERS; i++) {
        memory_free(surveys[i].means);
        memory_free(surveys[i].depths);
        memory_free(surveys[i].heights);
    }
    tc_net_destroy(copy);
    if (status != TC_OK) {
        tc_net_destroy(*quantized);
        *quantized = NULL;
    }
    return status;
}
