/* An LDNN's answer at every pixel, with each input a shifted read of the planes, so that no matrix
 * of features is built. Lanes are pixels, and a register tile is `units` by `rows`.
 *
 * The net's groups are dealt to `strands` gangs, which read the same pixels at the same time. The
 * weights are negated, and lie as [head][tile][input][quad][strand][4]; a group is whole quads.
 * A net trained with dropout answers 1 - sqrt(prod (1 - sqrt(g))).
 * Error: `inputs` roundings in each logit. */
#ifndef TERCET_KERNELS_LDNN_MAP_H
#define TERCET_KERNELS_LDNN_MAP_H

#include "dialect/signature.h"
#include "kernels/parts/ldnn.h"
#include "kernels/parts/patch.h"

#define QUAD 4

typedef struct {
    Spacing out;
    int width, height, pitch;
    int across, down, heads; /* patches, each of one vector by `rows` */
    int patches_a_group;
    int inputs, tiles, quads_a_group;
    int was_dropped;
} ldnn_map_args;

typedef struct {
    int units, rows, strands;
} ldnn_map_variant;

#define ldnn_map_BUFFERS(READS, WRITES)                                                            \
    READS(int, offsets) READS(float, weights) READS(float, planes) WRITES(float, output)
#define ldnn_map_VARIANTS(VARIANT)                                                                 \
    VARIANT(tile_8x3, ON_CPU_32, 1, 8, 3, 1)                                                       \
    VARIANT(tile_4x2, ON_CPU_16, 1, 4, 2, 1)                                                       \
    VARIANT(tile_8x2, ON_GPU, 16, 8, 2, 4)                                                         \
    VARIANT(tile_16x1, ON_GPU, 16, 16, 1, 4)
KERNEL_SIGNATURE(ldnn_map)

#endif
