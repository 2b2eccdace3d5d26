/* G g G' for each 3 x 3 filter g. The result has, for each position of a tile, column by column, a
 * row of `pitch` floats for each input channel, rounded up to whole bunches; then the bias. */
#ifndef TERCET_KERNELS_WINOGRAD_WEIGHTS_H
#define TERCET_KERNELS_WINOGRAD_WEIGHTS_H

#include "dialect/signature.h"

typedef struct {
    int channels, pitch;
} winograd_weights_args;

typedef struct {
    int m;
} winograd_weights_variant;

#define winograd_weights_BUFFERS(READS, WRITES) READS(float, weights) WRITES(float, transformed)
#define winograd_weights_VARIANTS(VARIANT) VARIANT(f2, ON_ANY, 8, 2) VARIANT(f4, ON_CPU, 8, 4)
KERNEL_SIGNATURE(winograd_weights)

#endif
