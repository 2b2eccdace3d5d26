/* The heart of every staged matrix product: a register tile gains a bunch of steps of the depth. */
#ifndef TERCET_KERNELS_PARTS_TILE_PRODUCT_CL
#define TERCET_KERNELS_PARTS_TILE_PRODUCT_CL

#define TILE_MOST_ROWS 16
#define TILE_MOST_VECTORS 4

typedef vf Tile[TILE_MOST_ROWS][TILE_MOST_VECTORS];
typedef vf RightBunch[BUNCH][TILE_MOST_VECTORS];

FUNCTION void tile_clear(Tile sums, const int rows, const int vectors) {
    UNROLLED (row, rows)
        UNROLLED (v, vectors)
            sums[row][v] = vf_zero();
}

FUNCTION void tile_add_bunch(Tile sums, LOCAL const float *left, const int left_pitch,
                             RightBunch right, const int rows, const int vectors) {
    UNROLLED (row, rows) {
        float factors[BUNCH];
        bunch_load_local(factors, left + row * left_pitch);
        UNROLLED (b, BUNCH)
            UNROLLED (v, vectors)
                sums[row][v] = vf_madd(vf_splat(factors[b]), right[b][v], sums[row][v]);
    }
}

#endif
