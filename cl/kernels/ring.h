/* SOMGPU's masked update. The nodes form a ring, and a pattern's mask covers those within `reach`
 * places of its winner. Pattern by pattern, w += rate mask (x - w); then w is made of unit length.
 *
 * A gang takes a node, and keeps some vectors of it in registers through all the patterns. `pace`
 * holds the rate and the reach. Error: two roundings for each pattern in reach, and a sum's. */
#ifndef TERCET_KERNELS_RING_H
#define TERCET_KERNELS_RING_H

#include "dialect/signature.h"

typedef struct {
    int rows, nodes, columns, data_pitch;
} ring_args;

typedef NoVariant ring_variant;

#define ring_BUFFERS(READS, WRITES)                                                                \
    READS(float, data) READS(int, winners) READS(float, pace) WRITES(float, codebook)
#define ring_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(ring)

#endif
