/* A convolution of bytes or half floats by its definition (see parts/narrow.h). A dense layer is
 * one whose window is four images. Error: none for bytes; for halves, a rounding for each term. */
#ifndef TERCET_KERNELS_NARROW_DIRECT_H
#define TERCET_KERNELS_NARROW_DIRECT_H

#include "kernels/parts/narrow.h"

typedef struct {
    Narrow conv;
    int windows, windows_a_group;
} narrow_direct_args;

typedef NarrowShape narrow_direct_variant;

#define narrow_direct_BUFFERS(READS, WRITES)                                                       \
    READS(int, input) READS(int, weights) WRITES(int, output)
#define narrow_direct_VARIANTS(VARIANT)                                                            \
    VARIANT(bytes_3x2, ON_CPU_32, 1, FORMAT_BYTE, 3, 2, NARROW_ANY)                                \
    VARIANT(bytes_1x2, ON_CPU_16, 1, FORMAT_BYTE, 1, 2, NARROW_ANY)                                \
    VARIANT(bytes_3x1, ON_CPU_32, 1, FORMAT_BYTE, 3, 1, NARROW_ANY)                                \
    VARIANT(bytes_1x1, ON_CPU_16 | ON_GPU, 16, FORMAT_BYTE, 1, 1, NARROW_ANY)                      \
    VARIANT(bytes_4x1, ON_GPU, 16, FORMAT_BYTE, 4, 1, NARROW_WHOLE)                                \
    VARIANT(bytes_grey_1x2, ON_CPU, 1, FORMAT_BYTE, 1, 2, NARROW_GREY)                             \
    VARIANT(bytes_grey_3x1, ON_GPU, 16, FORMAT_BYTE, 3, 1, NARROW_GREY)                            \
    VARIANT(bytes_single, ON_CPU, 1, FORMAT_BYTE, 1, 4, NARROW_SINGLE)                             \
    VARIANT(halves_1x1, ON_GPU, 16, FORMAT_HALF, 1, 1, NARROW_ANY)                                 \
    VARIANT(halves_4x1, ON_GPU, 16, FORMAT_HALF, 4, 1, NARROW_WHOLE)                               \
    VARIANT(halves_grey_3x1, ON_GPU, 16, FORMAT_HALF, 3, 1, NARROW_GREY)
KERNEL_SIGNATURE(narrow_direct)

#endif
