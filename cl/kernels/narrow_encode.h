/* Floats to bytes or half floats (see parts/narrow.h), in one of two layouts. A word holds either
 * neighbouring channels, or, for a picture with too few, one channel of a pixel and of those below
 * it, so that a whole filter is a short stretch of a row. Rows above and below the map read as 0.
 */
#ifndef TERCET_KERNELS_NARROW_ENCODE_H
#define TERCET_KERNELS_NARROW_ENCODE_H

#include "kernels/parts/narrow.h"

#define STACKED_ROWS 8 /* in a strip, so that few values are encoded twice */

typedef struct {
    Map in, out;
    Strips strips; /* of pixels, or if it stacks rows, of the floats in a row */
    int channels;
    int stacks_rows, height, padding;
    /* Times this, a value is the last of a word. A constant would make a funnel shift, which
     * Oclgrind cannot run. */
    int top_place;
    Encoding encoding;
} narrow_encode_args;

typedef NoVariant narrow_encode_variant;

#define narrow_encode_BUFFERS(READS, WRITES) READS(float, input) WRITES(int, output)
#define narrow_encode_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(narrow_encode)

#endif
