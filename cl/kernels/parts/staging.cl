/* Copying a block of a matrix to scratch, as it is or transposed. */
#ifndef TERCET_KERNELS_PARTS_STAGING_CL
#define TERCET_KERNELS_PARTS_STAGING_CL

#include "kernels/parts/columns.cl"

#define PREFETCHED_ROWS 12 /* ahead of the copy; a slab of a product on Zen 5 */

/* A block of `rows` x `columns`, which lies in memory as columns x rows if it is transposed. */
typedef struct {
    GLOBAL const float *corner;
    int pitch, rows, columns;
    int is_transposed;
} Block;

FUNCTION Block block_at(GLOBAL const float *matrix, int pitch, int is_transposed, int top, int left,
                        int bottom, int right) {
    const Block block = {matrix + (is_transposed ? left * pitch + top : top * pitch + left), pitch,
                         bottom - top, right - left, is_transposed};
    return block;
}

/* The copy has `height` rows, a multiple of 4, of `vectors`, with zeros past the block's edges. It
 * is cut into panels of `panel_vectors`, which lie `panel_step` floats apart. */
typedef struct {
    int height, vectors;
    int pitch, panel_vectors, panel_step;
} Staging;

FUNCTION int staged_at(Staging staging, int row, int vector) {
    return vector / staging.panel_vectors * staging.panel_step + row * staging.pitch +
           vector % staging.panel_vectors * LANES;
}

FUNCTION void copy_rows(LOCAL float *to, Staging staging, Block block, int own, const int gangs,
                        const bool is_whole) {
    for (int turn = 0; turn < ceiling(staging.height, gangs); turn++) {
        const int row = own + turn * gangs;
        const int columns = row < block.rows ? block.columns : 0;
        GLOBAL const float *from = block.corner + row * block.pitch;
        if (staging.height % gangs != 0 && row >= staging.height)
            break;
        for (int x = 0; x < staging.vectors * LANES; x += LINE_FLOATS)
            prefetch_line(from + PREFETCHED_ROWS * block.pitch + x);
        for (int v = 0; v < staging.vectors; v++)
            if (is_whole)
                vf_copy(to + staged_at(staging, row, v), from + v * LANES);
            else
                vf_copy_first(to + staged_at(staging, row, v), from + v * LANES,
                              columns - v * LANES);
    }
}

/* Gang `own` of `gangs` does its share. The copy is complete after copies_wait and a barrier. */
FUNCTION void stage_block(LOCAL float *to, Staging staging, Block block, int own, const int gangs) {
    if (block.is_transposed) {
        for (int vector = 0; vector < staging.vectors; vector++)
            for (int row = 4 * own; row < staging.height; row += 4 * gangs) {
                vf four[4];
                load_columns_within(four, block.corner + vector * LANES * block.pitch + row,
                                    block.pitch, block.columns - vector * LANES, block.rows - row);
                UNROLLED (i, 4)
                    vf_store_local(to + staged_at(staging, row + i, vector), four[i]);
            }
        return;
    }
    if (block.pitch % BUNCH != 0 || (size_t)block.corner % sizeof(float[BUNCH]) != 0) {
        for (int row = own; row < staging.height; row += gangs)
            for (int v = 0; v < staging.vectors; v++)
                vf_store_local(to + staged_at(staging, row, v),
                               vf_load_first(block.corner + row * block.pitch + v * LANES,
                                             row < block.rows ? block.columns - v * LANES : 0));
    } else if (block.rows >= staging.height && block.columns >= staging.vectors * LANES) {
        copy_rows(to, staging, block, own, gangs, true);
    } else {
        copy_rows(to, staging, block, own, gangs, false);
    }
}

#endif
