#include "reference/narrow.h"

#include <math.h>

static size_t weights_in(Filters filters, Volume in, Volume out) {
    return (size_t)filters.height * filters.width * in.channels * out.channels;
}

/* Doubles hold these whole numbers exactly. */
void reference_convolve_bytes(Volume in, Filters filters, const double *steps, const double *input,
                              Volume out, Arena *arena) {
    const float step = (float)input[0];
    const double zero = input[1];
    Volume bytes = in;
    Filters whole = filters;
    bytes.values = ARENA_NEW(arena, double, volume_count(in));
    whole.weights = ARENA_NEW(arena, double, weights_in(filters, in, out));
    whole.bias = ARENA_NEW(arena, double, out.channels);
    float *scales = ARENA_NEW(arena, float, out.channels);
    for (size_t i = 0; i < volume_count(in); i++)
        bytes.values[i] = fmin(fmax(rintf((float)in.values[i] * (1 / step)) + zero, 0), 255) - zero;
    for (size_t i = 0; i < weights_in(filters, in, out); i++)
        whole.weights[i] = rint(filters.weights[i] / steps[i % out.channels]);
    for (int c = 0; c < out.channels; c++) {
        scales[c] = step * (float)steps[c];
        whole.bias[c] = rint(filters.bias[c] / scales[c]);
    }
    reference_convolve(bytes, whole, out);
    for (size_t i = 0; i < volume_count(out); i++)
        out.values[i] = (float)out.values[i] * scales[i % out.channels];
}

static double *as_halves(const double *values, size_t count, Arena *arena) {
    double *halves = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        const double spacing = ldexp(1, ilogb(fmax(fabs(values[i]), 0x1p-14)) - 10);
        halves[i] = rint(values[i] / spacing) * spacing;
    }
    return halves;
}

void reference_convolve_halves(Volume in, Filters filters, Volume out, Arena *arena) {
    in.values = as_halves(in.values, volume_count(in), arena);
    filters.weights = as_halves(filters.weights, weights_in(filters, in, out), arena);
    reference_convolve(in, filters, out);
}

void reference_average_floats(Volume in, Pool pool, Volume out) {
    const int places = pool.height * pool.width;
    for (size_t i = 0; i < volume_count(out); i++) {
        float sum = 0;
        for (int place = 0; place < places; place++)
            sum += (float)in.values[window_index(in, pool, volume_place(out, i), place)];
        out.values[i] = sum * (1 / (float)places);
    }
}
