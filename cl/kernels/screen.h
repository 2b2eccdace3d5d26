/* The search by the expanded form of distance, bias + (x - c)(c - w), which has half the arithmetic
 * of `nearest` but may cancel. It proves nothing: screen_verdict judges what it finds.
 *
 * A group takes a tile of rows past a part of the nodes, a block of SCREEN_TILES register tiles at
 * a time. Both come from screen_weave, and the next step of columns is fetched during this one. It
 * ranks whole tiles by their least score, and writes, as [part][row], the first node of the best,
 * its score and that of the next. */
#ifndef TERCET_KERNELS_SCREEN_H
#define TERCET_KERNELS_SCREEN_H

#include "dialect/signature.h"

#define SCREEN_TILES 16
#define SCREEN_STEP 16

typedef struct {
    int rows, nodes, columns; /* the last two are padded */
    int part_nodes;
} screen_args;

typedef struct {
    int vectors, nodes; /* the register tile */
} screen_variant;

/* A step of the rows and of the block, and the block's biases. */
#define SCREEN_BUFFER_FLOATS(variant, lanes)                                                       \
    (SCREEN_STEP * (variant).vectors * (lanes) + (SCREEN_STEP + 1) * SCREEN_TILES * (variant).nodes)

#define screen_BUFFERS(READS, WRITES)                                                              \
    READS(float, rows)                                                                             \
    READS(float, nodes)                                                                            \
    READS(float, biases) WRITES(int, winners) WRITES(float, scores) WRITES(float, second_scores)
#define screen_VARIANTS(VARIANT) VARIANT(tile_2x8, ON_GPU, 16, 2, 8)
KERNEL_SIGNATURE(screen)

#endif
