#include "reference/layers.h"

#include <math.h>

static const double NORM_EPSILON = 1e-5;

Place volume_place(Volume volume, size_t index) {
    const size_t pixel = index / volume.channels;
    const size_t row = pixel / volume.width;
    return (Place){(int)(row / volume.height), (int)(row % volume.height),
                   (int)(pixel % volume.width), (int)(index % volume.channels)};
}

size_t volume_index(Volume volume, Place place) {
    const size_t row = (size_t)place.image * volume.height + place.y;
    return (row * volume.width + place.x) * volume.channels + place.channel;
}

/* Where a tap of the window for the output at `at` starts in the input, unless it is padding. */
static bool find_tap(Volume in, Filters filters, Place at, int tap, size_t *index) {
    const int y = at.y * filters.stride + tap / filters.width - filters.padding;
    const int x = at.x * filters.stride + tap % filters.width - filters.padding;
    if (y < 0 || y >= in.height || x < 0 || x >= in.width)
        return false;
    *index = volume_index(in, (Place){at.image, y, x, 0});
    return true;
}

void reference_convolve(Volume in, Filters filters, Volume out) {
    for (size_t i = 0; i < volume_count(out); i++) {
        const Place at = volume_place(out, i);
        double sum = filters.bias[at.channel];
        for (int tap = 0; tap < filters.height * filters.width; tap++) {
            size_t pixel;
            if (!find_tap(in, filters, at, tap, &pixel))
                continue;
            for (int c = 0; c < in.channels; c++)
                sum += in.values[pixel + c] *
                       filters.weights[((size_t)tap * in.channels + c) * out.channels + at.channel];
        }
        out.values[i] = sum;
    }
}

void reference_convolve_back(Volume in, Filters filters, Volume out_gradient, Volume in_gradient,
                             Filters filter_gradient) {
    for (size_t i = 0; i < volume_count(out_gradient); i++) {
        const Place at = volume_place(out_gradient, i);
        const double gradient = out_gradient.values[i];
        filter_gradient.bias[at.channel] += gradient;
        for (int tap = 0; tap < filters.height * filters.width; tap++) {
            size_t pixel;
            if (!find_tap(in, filters, at, tap, &pixel))
                continue;
            for (int c = 0; c < in.channels; c++) {
                const size_t weight =
                    ((size_t)tap * in.channels + c) * out_gradient.channels + at.channel;
                in_gradient.values[pixel + c] += gradient * filters.weights[weight];
                filter_gradient.weights[weight] += gradient * in.values[pixel + c];
            }
        }
    }
}

size_t window_index(Volume in, Pool pool, Place at, int place) {
    return volume_index(in, (Place){at.image, at.y * pool.stride + place / pool.width,
                                    at.x * pool.stride + place % pool.width, at.channel});
}

void reference_pool(Volume in, Pool pool, Volume out, Volume routes, Volume margins) {
    const int places = pool.height * pool.width;
    for (size_t i = 0; i < volume_count(out); i++) {
        double sum = 0;
        double largest = -INFINITY;
        double second = -INFINITY;
        int winner = 0;
        for (int place = 0; place < places; place++) {
            const double value = in.values[window_index(in, pool, volume_place(out, i), place)];
            sum += value;
            second = fmax(second, fmin(largest, value));
            if (value > largest) {
                largest = value;
                winner = place;
            }
        }
        const double value = pool.averages ? sum / places : largest;
        out.values[i] = fmin(fmax(value, pool.low), pool.high);
        routes.values[i] = pool.low < value && value < pool.high ? winner : -1;
        margins.values[i] = fmin(pool.averages ? INFINITY : largest - second,
                                 fmin(fabs(value - pool.low), fabs(value - pool.high)));
    }
}

void reference_pool_back(Pool pool, Volume out_gradient, Volume routes, Volume in_gradient) {
    const int places = pool.height * pool.width;
    for (size_t i = 0; i < volume_count(out_gradient); i++)
        for (int place = 0; place < places; place++) {
            const double share = pool.averages ? 1. / places : routes.values[i] == place;
            const size_t from =
                window_index(in_gradient, pool, volume_place(out_gradient, i), place);
            in_gradient.values[from] += share * out_gradient.values[i];
        }
}

static double values_a_channel(Volume volume) {
    return (double)volume.images * volume.height * volume.width;
}

void reference_measure(Volume in, Norm norm) {
    for (int c = 0; c < in.channels; c++) {
        norm.mean[c] = norm.variance[c] = 0;
        for (size_t i = c; i < volume_count(in); i += in.channels)
            norm.mean[c] += in.values[i] / values_a_channel(in);
        for (size_t i = c; i < volume_count(in); i += in.channels)
            norm.variance[c] += pow(in.values[i] - norm.mean[c], 2) / values_a_channel(in);
    }
}

static double standard_score(Volume in, Norm norm, size_t i) {
    const size_t c = i % in.channels;
    return (in.values[i] - norm.mean[c]) / sqrt(norm.variance[c] + NORM_EPSILON);
}

void reference_normalise(Volume in, Norm norm, Volume out) {
    for (size_t i = 0; i < volume_count(in); i++)
        out.values[i] =
            norm.scale[i % in.channels] * standard_score(in, norm, i) + norm.shift[i % in.channels];
}

void reference_normalise_back(Volume in, Norm norm, Volume out_gradient, Volume in_gradient,
                              Norm norm_gradient) {
    for (int c = 0; c < in.channels; c++) {
        double sum = 0;
        double weighted = 0;
        for (size_t i = c; i < volume_count(in); i += in.channels) {
            sum += out_gradient.values[i];
            weighted += out_gradient.values[i] * standard_score(in, norm, i);
        }
        norm_gradient.shift[c] = sum;
        norm_gradient.scale[c] = weighted;
        for (size_t i = c; i < volume_count(in); i += in.channels)
            in_gradient.values[i] =
                norm.scale[c] / sqrt(norm.variance[c] + NORM_EPSILON) *
                (out_gradient.values[i] -
                 (sum + weighted * standard_score(in, norm, i)) / values_a_channel(in));
    }
}

double reference_cross_entropy(const double *scores, int outputs, int label, double weight,
                               double *gradient) {
    if (outputs == 1) {
        gradient[0] = weight * (1 / (1 + exp(-scores[0])) - label);
        return weight * log1p(exp(label ? -scores[0] : scores[0]));
    }
    double total = 0;
    for (int i = 0; i < outputs; i++)
        total += exp(scores[i]);
    for (int i = 0; i < outputs; i++)
        gradient[i] = weight * (exp(scores[i]) / total - (i == label));
    return weight * (log(total) - scores[label]);
}

double reference_adam(double gradient, int number, double *momentum, double *energy) {
    *momentum = 0.9 * *momentum + 0.1 * gradient;
    *energy = 0.999 * *energy + 0.001 * gradient * gradient;
    return *momentum / (1 - pow(0.9, number)) / (sqrt(*energy / (1 - pow(0.999, number))) + 1e-8);
}

double reference_sample(Volume in, int image, double y, double x, int channel) {
    y = fmin(fmax(y, 0), in.height - 1);
    x = fmin(fmax(x, 0), in.width - 1);
    double sum = 0;
    for (int row = (int)floor(y); row <= (int)ceil(y); row++)
        for (int column = (int)floor(x); column <= (int)ceil(x); column++)
            sum += (1 - fabs(y - row)) * (1 - fabs(x - column)) *
                   in.values[volume_index(in, (Place){image, row, column, channel})];
    return sum;
}

double reference_random(uint32_t key, uint32_t counter) {
    uint32_t x = counter * 0x2c1b3c6dU ^ key;
    x = (x ^ x >> 16) * 0x21f0aaadU;
    x = (x ^ x >> 15) * 0x735a2d97U;
    return ldexp((x ^ x >> 15) >> 8, -24);
}
