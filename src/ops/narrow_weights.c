/* A layer's weights, packed into the words that the narrow kernels read. */
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "kernels/narrow_winograd.h"
#include "ops/narrow.h"

enum {
    LARGEST_HALF_BITS = 0x7bff
};

typedef struct Packing {
    const NarrowPlan *plan;
    NarrowWeights given;
    int lanes;
    uint32_t *words;
    size_t rows;
    int8_t *wholes; /* laid out as the given weights, if they are bytes */
} Packing;

typedef struct Totals {
    int64_t sum, magnitude;
} Totals;

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t half_of(float value) {
    int exponent;
    frexpf(fmaxf(fabsf(value), 0x1p-14F), &exponent);
    const long bits = lrintf(ldexpf(fabsf(value), 11 - exponent)) + (exponent + 13) * 1024L;
    return (value < 0 ? 0x8000 : 0) |
           (uint32_t)(bits < LARGEST_HALF_BITS ? bits : LARGEST_HALF_BITS);
}

static int filter_width(const NarrowJob *job) {
    return job->size ? job->size : job->in.width;
}

static size_t inputs_of(const NarrowJob *job) {
    return (size_t)(job->size ? job->size : job->in.height) * filter_width(job) * job->in.channels;
}

/* Adding 1.5 * 2^23 rounds as rintf does, in a way that compiles to vectors. */
void narrow_count_steps(const float *weights, size_t count, const float *steps, size_t outputs,
                        int8_t *wholes) {
    for (size_t row = 0; row < count; row += outputs)
#pragma omp simd
        for (size_t output = 0; output < outputs; output++) {
            const float exact = weights[row + output] / steps[output];
            const float raised = exact > -INT8_MAX ? exact : -INT8_MAX;
            wholes[row + output] =
                (int8_t)bits_of((raised < INT8_MAX ? raised : INT8_MAX) + 0x1.8p23F);
        }
}

static int whole_weight(const Packing *packing, size_t input, int output) {
    return packing->wholes[input * packing->plan->job.out.channels + output];
}

/* Where an input comes in the depth, counted in the values that words hold. */
static size_t depth_of(const NarrowPlan *plan, size_t input) {
    const NarrowJob *job = &plan->job;
    const size_t format = job->code.format;
    const size_t channel = input % job->in.channels;
    const size_t x = input / job->in.channels % filter_width(job);
    const size_t y = input / job->in.channels / filter_width(job);
    if (plan->flat_channels)
        return input;
    if (plan->stacks_rows)
        return (y / format * plan->conv.run_words + x * job->in.channels + channel) * format +
               y % format;
    const size_t row_words = job->size ? plan->conv.run_words : plan->conv.in.row;
    return (y * row_words + x * plan->conv.in.pixel) * format + channel;
}

static void pack_direct(const Packing *packing) {
    const NarrowJob *job = &packing->plan->job;
    const int format = job->code.format;
    const size_t outputs = job->out.channels;
    for (size_t input = 0; input < inputs_of(job); input++) {
        const size_t depth = depth_of(packing->plan, input);
        const size_t shift = depth % format * (32 / format);
        uint32_t *row = packing->words + depth / format * packing->plan->conv.pitch;
        if (format == FORMAT_BYTE)
            for (size_t i = 0; i < outputs; i++)
                row[i] |= (uint32_t)(uint8_t)packing->wholes[input * outputs + i] << shift;
        else
            for (size_t i = 0; i < outputs; i++)
                row[i] |= half_of(packing->given.weights[input * outputs + i]) << shift;
    }
}

/* G g G', column by column, with G scaled to whole numbers as narrow_winograd.h describes. */
static void transform_filter(const Packing *packing, int channel, int output, int *positions) {
    static const int SCALED_G[2][6][3] = {
        {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}},
        {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}}};
    const NarrowPlan *plan = packing->plan;
    const int(*g)[3] = SCALED_G[plan->winograd_side / 4];
    const int span = plan->winograd_side + 2;
    int taps[3][3];
    for (size_t tap = 0; tap < 9; tap++)
        taps[tap / 3][tap % 3] =
            whole_weight(packing, tap * plan->job.in.channels + channel, output);
    for (int x = 0; x < span; x++) {
        int column[3];
        for (int y = 0; y < 3; y++)
            column[y] = g[x][0] * taps[y][0] + g[x][1] * taps[y][1] + g[x][2] * taps[y][2];
        for (int y = 0; y < span; y++)
            *positions++ = g[y][0] * column[0] + g[y][1] * column[1] + g[y][2] * column[2];
    }
}

static void pack_winograd(const Packing *packing) {
    const NarrowPlan *plan = packing->plan;
    const int words = plan->conv.in.pixel;
    for (int channel = 0; channel < plan->job.in.channels; channel++) {
        const int word = channel / 4;
        const int vector_start = word - word % packing->lanes;
        const size_t pair =
            vector_start + word + channel % 2 * smaller(packing->lanes, words - vector_start);
        for (int output = 0; output < plan->job.out.channels; output++) {
            int positions[6 * 6] = {0};
            transform_filter(packing, channel, output, positions);
            for (size_t i = 0; i < (size_t)narrow_positions(plan); i++)
                packing->words[(i * 2 * words + pair) * plan->conv.pitch + output] |=
                    (uint32_t)(uint16_t)positions[i] << channel % 4 / 2 * 16;
        }
    }
}

/* The kernels multiply stored bytes, so the bias takes back what their zero adds. Sums may wrap on
 * the way; a total may not. */
static tc_status pack_ending(const Packing *packing, int output, Totals totals) {
    const NarrowPlan *plan = packing->plan;
    const Code *code = &plan->job.code;
    uint32_t *bias = packing->words + packing->rows * plan->conv.pitch + output;
    const float scale = code->step * packing->given.steps[output];
    const double whole_bias = rint((double)packing->given.bias[output] / scale);
    const int times = plan->winograd_side == 2 ? 4 : 1;
    const int offset = plan->winograd_side == 4 ? NARROW_TILE_OFFSET : 0;
    if (!(scale >= NARROW_SMALLEST_SCALE && fabs(whole_bias) <= NARROW_LARGEST_BIAS &&
          (double)totals.magnitude * UINT8_MAX + NARROW_LARGEST_BIAS <= INT32_MAX))
        return FAIL(TC_BAD_DATA, "an int8 layer's steps are so small that its sums could overflow");
    *bias = (uint32_t)(times * ((int64_t)whole_bias - plan->stored_zero * totals.sum) - offset);
    bias[plan->conv.pitch] = bits_of(scale / (float)times);
    return TC_OK;
}

static tc_status pack_bytes(Packing packing) {
    const NarrowJob *job = &packing.plan->job;
    const size_t outputs = job->out.channels;
    const size_t count = inputs_of(job) * outputs;
    AUTO_FREE int8_t *wholes = NULL;
    AUTO_FREE Totals *totals = NULL;
    TRY(ALLOCATE(wholes, count));
    TRY(ALLOCATE(totals, outputs));
    narrow_count_steps(packing.given.weights, count, packing.given.steps, outputs, wholes);
    for (const int8_t *row = wholes; row < wholes + count; row += outputs)
        for (size_t i = 0; i < outputs; i++)
            totals[i] = (Totals){totals[i].sum + row[i], totals[i].magnitude + abs(row[i])};
    for (int output = 0; output < job->out.channels; output++)
        TRY(pack_ending(&packing, output, totals[output]));
    packing.wholes = wholes;
    (packing.plan->winograd_side ? pack_winograd : pack_direct)(&packing);
    return TC_OK;
}

static tc_status pack(Packing packing) {
    const NarrowPlan *plan = packing.plan;
    if (plan->job.code.format == FORMAT_BYTE)
        return pack_bytes(packing);
    memcpy(packing.words + packing.rows * plan->conv.pitch, packing.given.bias,
           plan->job.out.channels * sizeof(float));
    pack_direct(&packing);
    return TC_OK;
}

Slice narrow_upload(Store *store, const NarrowPlan *plan, NarrowWeights weights) {
    const Narrow *conv = &plan->conv;
    const size_t rows = plan->winograd_side ? (size_t)narrow_positions(plan) * 2 * conv->in.pixel
                                            : (size_t)conv->runs * conv->run_words;
    const size_t count = (rows + 2) * conv->pitch;
    AUTO_FREE uint32_t *words = NULL;
    if (store->status == TC_OK)
        store->status = ALLOCATE(words, count);
    if (words)
        store->status =
            pack((Packing){plan, weights, store->device->traits.lanes, words, rows, NULL});
    return store_copy(store, (const void *)words, count);
}
