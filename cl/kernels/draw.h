/* Draws each slot's example into a batch of maps. If it warps,
 *
 *     out(x, y) = gain * example(to_x(x, y), to_y(x, y)) + offset
 *
 * read bilinearly, with the edge repeated outward; otherwise it copies. Both have no spare
 * channels. Error: a few roundings of the coordinates, times the picture's slope. */
#ifndef TERCET_KERNELS_DRAW_H
#define TERCET_KERNELS_DRAW_H

#include "dialect/signature.h"
#include "kernels/parts/map.h"
#include "kernels/parts/step.h"

typedef struct {
    Map out;
    Strips strips; /* of a row's floats, in whole vectors */
    int width, channels;
    int warps;
} draw_args;

typedef NoVariant draw_variant;

#define draw_BUFFERS(READS, WRITES) READS(float, examples) READS(Slot, slots) WRITES(float, output)
#define draw_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(draw)

#endif
