#include "kernels/dot_product.h"
#include "kernels/parts/ending.cl"

#define MOST_SIDE 4

/* Adds the terms from `k` on that one vector holds. Rows past the last repeat it. */
FUNCTION void add_terms(vf sums[MOST_SIDE][MOST_SIDE], dot_product_args args, GLOBAL const float *a,
                        GLOBAL const float *b, int top, int left, int k,
                        const dot_product_variant variant, const bool is_whole) {
    vf right[MOST_SIDE];
    UNROLLED (column, variant.columns) {
        GLOBAL const float *from = b + least(left + column, args.columns - 1) * args.b_pitch + k;
        right[column] = is_whole ? vf_load_unaligned(from) : vf_load_first(from, args.depth - k);
    }
    UNROLLED (row, variant.rows) {
        GLOBAL const float *from = a + least(top + row, args.rows - 1) * args.a_pitch + k;
        const vf terms = is_whole ? vf_load_unaligned(from) : vf_load_first(from, args.depth - k);
        UNROLLED (column, variant.columns)
            sums[row][column] = vf_madd(terms, right[column], sums[row][column]);
    }
}

KERNEL(dot_product) {
    const int across = ceiling(args.columns, variant.columns);
    SPREAD (tile, ceiling(args.rows, variant.rows) * across) {
        const int top = tile / across * variant.rows;
        const int left = tile % across * variant.columns;
        vf sums[MOST_SIDE][MOST_SIDE];
        UNROLLED (row, variant.rows)
            UNROLLED (column, variant.columns)
                sums[row][column] = vf_zero();
        int k = 0;
        for (; k + LANES <= args.depth; k += LANES)
            add_terms(sums, args, a, b, top, left, k, variant, true);
        if (k < args.depth)
            add_terms(sums, args, a, b, top, left, k, variant, false);

        UNROLLED (row, variant.rows) {
            vf totals = vf_zero();
            UNROLLED (column, variant.columns)
                totals = vf_select(vi_less(vi_lane(), vi_splat(column)), totals,
                                   vf_splat(vf_sum(sums[row][column], scratch)));
            if (top + row < args.rows)
                end_product(args.ending, totals, c + (top + row) * args.c_pitch, bias, left,
                            least(left + variant.columns, args.columns));
        }
    }
}
