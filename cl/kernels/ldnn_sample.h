/* Makes samples of chosen pixels of a tile: each input is a shifted read of the planes. A spot
 * outside the tile, or whose row is past the pool's end, is passed over. `offsets` is padded to
 * whole vectors. Exact. */
#ifndef TERCET_KERNELS_LDNN_SAMPLE_H
#define TERCET_KERNELS_LDNN_SAMPLE_H

#include "dialect/signature.h"

#define SPOT_LEVELS 8

/* A pixel at full size, and the row of the pool that it fills. */
typedef struct Spot {
    int x, y, row;
    unsigned short answers[SPOT_LEVELS]; /* by level */
} Spot;

typedef struct {
    int spots, level;
    int left, top, width, height; /* the tile, at that level */
    int plane_pitch, inputs, pool_size, pool_pitch;
} ldnn_sample_args;

typedef NoVariant ldnn_sample_variant;

#define ldnn_sample_BUFFERS(READS, WRITES)                                                         \
    READS(Spot, spots) READS(int, offsets) READS(float, planes) WRITES(float, pool)
#define ldnn_sample_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(ldnn_sample)

#endif
