/* Many one-dimensional filters at once: out[p] = sum over k of taps[k] * in[p + k * step].
 *
 * The input has the margin that the taps need, and a vector's room after each row.
 * Error: a rounding a tap, of the sum of the terms' magnitudes. */
#ifndef TERCET_KERNELS_FILTER_H
#define TERCET_KERNELS_FILTER_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

#define FILTER_ROWS 4

typedef struct FilterJob {
    int from, to; /* the first pixel read, and the first written */
    int step;     /* 1 to filter across, or the pitch to filter down */
    int first_tap, taps;
    int more_columns, more_rows; /* than the launch's width and height */
} FilterJob;

typedef struct {
    Patches patches;
    int width, height, in_pitch, out_pitch;
} filter_args;

typedef NoVariant filter_variant;

#define filter_BUFFERS(READS, WRITES)                                                              \
    READS(FilterJob, jobs) READS(float, taps) READS(float, input) WRITES(float, output)
#define filter_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(filter)

#endif
