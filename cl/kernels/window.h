/* Copies a window out of planes that are first enlarged by repeating pixels, then mirrored without
 * end about their edges: index -1 reads 0, and -2 reads 1. Exact. */
#ifndef TERCET_KERNELS_WINDOW_H
#define TERCET_KERNELS_WINDOW_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

typedef struct {
    Patches patches; /* a job a plane */
    Spacing in, out;
    int width, height; /* of the window */
    int left, top;     /* its corner, in the enlarged planes */
    int whole_width, whole_height, doublings;
    int first_row; /* of the input, that `input` points at */
    int flips;     /* left to right */
} window_args;

typedef NoVariant window_variant;

#define window_BUFFERS(READS, WRITES) READS(float, input) WRITES(float, output)
#define window_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(window)

#endif
