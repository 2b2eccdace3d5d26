/* The exact scores of a register tile, whose lanes are rows. */
#ifndef TERCET_KERNELS_PARTS_DISTANCES_CL
#define TERCET_KERNELS_PARTS_DISTANCES_CL

#include "kernels/parts/staging.cl"
#include "kernels/parts/tile_product.cl"

/* Lays `count` columns of the rows from `top` in scratch, one after another, each as `vectors`.
 * Zeros fill them up to a multiple of 4, and stand for rows past the last. */
FUNCTION void stage_rows(LOCAL float *staged, GLOBAL const float *data, int pitch, int top,
                         int rows, int count, const int vectors) {
    const Staging staging = {ceiling(count, 4) * 4, vectors, vectors * LANES, vectors, 0};
    stage_block(staged, staging, block_at(data, pitch, true, 0, top, count, rows), GANG, GANGS);
}

/* Adds (x - w)^2 or x w for each staged column. `starts` holds where each of the tile's nodes is.
 */
FUNCTION void add_terms(Tile sums, LOCAL const float *staged, int count, const int vectors,
                        GLOBAL const float *codebook, const int starts[TILE_MOST_ROWS],
                        const int nodes, const bool is_dot, const bool skips_missing) {
    UNROLL_TWICE for (ptrdiff_t column = 0; column < count; column++) {
        vf cells[TILE_MOST_VECTORS];
        UNROLLED (v, vectors)
            cells[v] = vf_load_local(staged + (column * vectors + v) * LANES);
        UNROLLED (n, nodes) {
            const vf weight = vf_splat((codebook + starts[n])[column]);
            UNROLLED (v, vectors) {
                vf term = is_dot ? cells[v] : vf_sub(cells[v], weight);
                if (skips_missing)
                    term = vf_select(vf_equal(cells[v], cells[v]), term, vf_zero());
                sums[n][v] = vf_madd(term, is_dot ? weight : term, sums[n][v]);
            }
        }
    }
}

#endif
