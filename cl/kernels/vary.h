/* A plane as another microscope or camera might have taken it:
 *
 *   out = gain * (in + fine * (in - ring 1) + coarse * (in - ring 2)) + offset + noise * n
 *
 * Ring r is the mean of the four pixels r away, so the input has a margin of 2. n has variance 1
 * and depends on the key and the pixel's place in the whole picture. Error: a few roundings. */
#ifndef TERCET_KERNELS_VARY_H
#define TERCET_KERNELS_VARY_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

#define VARY_MARGIN 2

typedef struct Variation {
    float gain, offset;
    float fine, coarse; /* sharpening, or blurring if below 0 */
    float noise;
    int key;
} Variation;

typedef struct {
    Patches patches;
    Variation variation;
    int width, height, in_pitch, out_pitch;
    int first_pixel, whole_width; /* the output's place in the picture */
} vary_args;

typedef NoVariant vary_variant;

#define vary_BUFFERS(READS, WRITES) READS(float, input) WRITES(float, output)
#define vary_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(vary)

#endif
