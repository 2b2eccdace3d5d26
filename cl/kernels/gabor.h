/* The second half of Gabor filters: from the rows filtered across by a wave's cosine and sine, to
 * the magnitudes sqrt(even^2 + odd^2).
 *
 * The four sums of two planes by two sets of taps serve both an angle and its mirror image. If the
 * responses are clipped to [0, 1] first, the opposite angles differ too, and are also to be had.
 * Planes start at multiples of 4 floats. Error: as for `filter`. */
#ifndef TERCET_KERNELS_GABOR_H
#define TERCET_KERNELS_GABOR_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

#define GABOR_ROWS 2
#define GABOR_ANGLES 4
#define GABOR_UNWANTED (-1)

typedef struct GaborJob {
    int cosines, sines;   /* the first pixel read of each plane */
    int first_tap, taps;  /* that many of the cosine, and then of the sine */
    int to[GABOR_ANGLES]; /* for the angles a, -a, 180 + a and 180 - a */
} GaborJob;

typedef struct {
    Patches patches;
    int width, height, pitch;
    int clips;
} gabor_args;

typedef NoVariant gabor_variant;

#define gabor_BUFFERS(READS, WRITES) READS(GaborJob, jobs) READS(float, taps) WRITES(float, planes)
#define gabor_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(gabor)

#endif
