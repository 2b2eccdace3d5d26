/* For each row, the node with the least score: sum (x - w)^2, or else -sum x w. Rows and nodes are
 * row-major, and there may be a stack of maps, each with its own nodes.
 *
 * Lanes are rows, so no lane needs another. A group turns a tile of rows into columns in scratch,
 * and each of its gangs takes them past a run of nodes. With few rows, the nodes are also cut into
 * parts for several groups, and nearest_merge joins their results.
 *
 * A score is summed column by column in every variant. Error: columns + 2 roundings of a distance,
 * or of the sum of the products' magnitudes. */
#ifndef TERCET_KERNELS_NEAREST_H
#define TERCET_KERNELS_NEAREST_H

#include "dialect/signature.h"
#include "kernels/parts/ranking.h"

typedef struct {
    int rows, nodes, columns, maps;
    int data_pitch, data_step; /* from row to row, and from map to map */
    int part_nodes;
    int staged_columns; /* that scratch holds at once */
    int is_dot, wanted;
    float sign; /* of the scores as they are written */
} nearest_args;

typedef struct {
    int vectors, nodes; /* the register tile */
    int is_thorough;    /* keeps the second best, and passes over cells that are NaN */
} nearest_variant;

#define nearest_BUFFERS(READS, WRITES)                                                             \
    READS(float, data) READS(float, codebook) RANKING_BUFFERS(WRITES)
#define nearest_VARIANTS(VARIANT)                                                                  \
    VARIANT(tile_4x4, ON_CPU_32, 1, 4, 4, 0)                                                       \
    VARIANT(tile_2x4, ON_ANY, 16, 2, 4, 0)                                                         \
    VARIANT(thorough, ON_ANY, 16, 2, 4, 1)
KERNEL_SIGNATURE(nearest)

#endif
