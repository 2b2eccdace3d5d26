/* Makes tables of rows out of a pool of columns, for each of several lists of rows and sets of
 * columns:
 *
 *     tables[list][set][i][c] = pool[slots[set][c]][rows[list][i]]
 *
 * Without `has_rows` there is one list: 0, 1, 2... A gang takes the vectors that hold the same
 * columns in the same lanes, so it looks those up once. */
#ifndef TERCET_KERNELS_PICK_H
#define TERCET_KERNELS_PICK_H

#include "dialect/signature.h"

#define PICK_BLOCKS 8 /* of LANES rows, that a gang takes at a time */

typedef struct {
    int lists, sets, length, columns, pitch, has_rows;
} pick_args;

typedef NoVariant pick_variant;

#define pick_BUFFERS(READS, WRITES)                                                                \
    READS(float, pool) READS(int, slots) READS(int, rows) WRITES(float, tables)
#define pick_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(pick)

#endif
