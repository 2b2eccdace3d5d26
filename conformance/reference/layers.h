/* The layers of a net by their definitions: sequential, in doubles, sharing nothing with kernels.
 */
#ifndef TERCET_CONFORMANCE_REFERENCE_LAYERS_H
#define TERCET_CONFORMANCE_REFERENCE_LAYERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Volume {
    int images, height, width, channels;
    double *values;
} Volume;

static inline size_t volume_count(Volume volume) {
    return (size_t)volume.images * volume.height * volume.width * volume.channels;
}

typedef struct Place {
    int image, y, x, channel;
} Place;

Place volume_place(Volume volume, size_t index);
size_t volume_index(Volume volume, Place place);

/* A dense layer is a convolution whose filters cover the whole map. */
typedef struct Filters {
    int height, width, stride, padding;
    double *weights; /* [row][column][input][output] */
    double *bias;
} Filters;

void reference_convolve(Volume in, Filters filters, Volume out);

/* Adds to the gradients of the input and the filters. */
void reference_convolve_back(Volume in, Filters filters, Volume out_gradient, Volume in_gradient,
                             Filters filter_gradient);

/* out = clamp(the maximum or mean of each window) */
typedef struct Pool {
    int height, width, stride;
    bool averages;
    double low, high;
} Pool;

/* Where a place in the window of the output at `at` is in the input. */
size_t window_index(Volume in, Pool pool, Place at, int place);

/* `routes` gets the place of each maximum in its window, the first of equals, or -1 if the clamp
 * acted. `margins` gets how far the inputs are from changing that. Both are shaped as `out`. */
void reference_pool(Volume in, Pool pool, Volume out, Volume routes, Volume margins);

/* Adds to the input's gradient. */
void reference_pool_back(Pool pool, Volume out_gradient, Volume routes, Volume in_gradient);

/* Each array has a value for each channel. */
typedef struct Norm {
    double *scale, *shift, *mean, *variance;
} Norm;

/* Sets the mean and the biased variance to those of the batch. */
void reference_measure(Volume in, Norm norm);
void reference_normalise(Volume in, Norm norm, Volume out);

/* For a norm that was measured on `in`. Sets the gradients of the input, scale and shift. */
void reference_normalise_back(Volume in, Norm norm, Volume out_gradient, Volume in_gradient,
                              Norm norm_gradient);

/* Returns the weighted loss of one image. One score stands for the two scores 0 and itself. */
double reference_cross_entropy(const double *scores, int outputs, int label, double weight,
                               double *gradient);

/* Adam's direction at step `number`, counted from 1. */
double reference_adam(double gradient, int number, double *momentum, double *energy);

/* One channel at (x, y), read bilinearly with the edge repeated outward. */
double reference_sample(Volume in, int image, double y, double x, int channel);

/* The dialect's counter-based random number. */
double reference_random(uint32_t key, uint32_t counter);

#endif
