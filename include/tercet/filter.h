/* Separable filtering and resampling of pictures on a device.
 *
 * Pictures are planes of floats, row by row with nothing between. Each call takes its turn after
 * earlier work and does not wait; `in` and `out` are different buffers of one device. */
#ifndef TERCET_FILTER_H
#define TERCET_FILTER_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_MOST_TAPS = 1023
};

/* All planes together have fewer than 2^30 pixels. */
typedef struct tc_planes {
    int width, height, count;
} tc_planes;

/* out[i] = sum over k of values[k] * in[i + k - (count - 1) / 2] */
typedef struct tc_taps {
    const float *values;
    int count;
} tc_taps;

typedef struct tc_filter tc_filter;

/* Beyond its edges a picture is mirrored: index -1 reads 0, and -2 reads 1. The taps are copied. */
tc_status tc_filter_create(tc_device *device, tc_planes planes, tc_taps across, tc_taps down,
                           tc_filter **filter);
void tc_filter_destroy(tc_filter *filter);
tc_status tc_filter_apply(tc_filter *filter, const tc_buffer *in, tc_buffer *out);

typedef enum tc_resampling {
    TC_HALVE_BY_MEAN, /* of 2 x 2 pixels; an odd last row or column is repeated */
    TC_HALVE_BY_MAX,
    TC_DOUBLE /* by repeating each pixel */
} tc_resampling;

/* The size of tc_resample's result: half, rounded up, or double. */
tc_planes tc_resampled(tc_planes planes, tc_resampling how);
tc_status tc_resample(tc_planes planes, tc_resampling how, const tc_buffer *in, tc_buffer *out);

#ifdef __cplusplus
}
#endif
#endif
