/* Two convolutions of bytes joined by a line buffer, as `lines` joins those of floats. The first
 * pools; the second is 3 x 3 with a stride of 1. Each group has a ring, and takes whole images. */
#ifndef TERCET_KERNELS_NARROW_LINES_H
#define TERCET_KERNELS_NARROW_LINES_H

#include "kernels/parts/narrow.h"

#define NARROW_RING_ROWS 8
#define NARROW_BAND_ROWS 6 /* of the second convolution, at a time */

typedef struct {
    Narrow first, second; /* first.out and second.in describe one group's ring */
    int images, ring_words;
    int blank; /* a word of zeros, as the ring encodes them */
} narrow_lines_args;

typedef NarrowShape narrow_lines_variant;

#define narrow_lines_BUFFERS(READS, WRITES)                                                        \
    READS(int, input)                                                                              \
    READS(int, first_weights) READS(int, second_weights) WRITES(int, rings) WRITES(int, output)
#define narrow_lines_VARIANTS(VARIANT)                                                             \
    VARIANT(bytes_3x2, ON_CPU_32, 1, FORMAT_BYTE, 3, 2, NARROW_ANY)                                \
    VARIANT(bytes_1x1, ON_CPU_16 | ON_GPU, 16, FORMAT_BYTE, 1, 1, NARROW_ANY)
KERNEL_SIGNATURE(narrow_lines)

#endif
