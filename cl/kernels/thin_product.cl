#include "kernels/parts/ending.cl"
#include "kernels/thin_product.h"

#define MOST_ROWS 8
#define MOST_VECTORS 16

/* One strand of the tile at (top, left). Rows past the last repeat it. */
FUNCTION void multiply_strand(thin_product_args args, GLOBAL const float *a, GLOBAL const float *b,
                              int top, int left, int strand, LOCAL float *result,
                              const thin_product_variant variant, const bool is_whole) {
    ptrdiff_t rows[MOST_ROWS];
    vf sums[MOST_ROWS][MOST_VECTORS];
    UNROLLED (row, variant.rows) {
        rows[row] = least(top + row, args.rows - 1) * args.a_row_step;
        UNROLLED (v, variant.vectors)
            sums[row][v] = vf_zero();
    }
    ptrdiff_t in_a = strand * args.a_depth_step;
    ptrdiff_t in_b = strand * args.b_pitch + left;
    UNROLL_FOR_LATENCY for (int k = strand; k < args.depth; k += args.strands) {
        vf right[MOST_VECTORS];
        UNROLLED (v, variant.vectors)
            right[v] = is_whole
                           ? vf_load(b + in_b + v * LANES)
                           : vf_load_first(b + in_b + v * LANES, args.columns - left - v * LANES);
        UNROLLED (row, variant.rows) {
            const vf factor = vf_splat((a + rows[row])[in_a]);
            UNROLLED (v, variant.vectors)
                sums[row][v] = vf_madd(factor, right[v], sums[row][v]);
        }
        in_a += args.strands * args.a_depth_step;
        in_b += args.strands * args.b_pitch;
    }
    UNROLLED (row, variant.rows)
        UNROLLED (v, variant.vectors)
            vf_store_local(result + (row * variant.vectors + v) * LANES, sums[row][v]);
}

KERNEL(thin_product) {
    const int width = variant.vectors * LANES;
    const int pieces = variant.rows * variant.vectors; /* vectors in a tile */
    const int across = ceiling(args.columns, width);
    const int left = group % across * width;
    const int top = group / across * args.tiles_a_group * variant.rows;
    const int tiles = least(args.tiles_a_group, ceiling(args.rows - top, variant.rows));

    DEALT (item, tiles * args.strands) {
        const int own_top = top + item / args.strands * variant.rows;
        LOCAL float *result = scratch + item * pieces * LANES;
        if (left + width <= args.b_whole_columns)
            multiply_strand(args, a, b, own_top, left, item % args.strands, result, variant, true);
        else
            multiply_strand(args, a, b, own_top, left, item % args.strands, result, variant, false);
    }
    group_barrier();

    DEALT (piece, tiles * pieces) {
        const int row = top + piece / variant.vectors;
        const int column = left + piece % variant.vectors * LANES;
        if (row >= args.rows || column >= args.columns)
            continue;
        LOCAL const float *strands =
            scratch + (piece / pieces * args.strands * pieces + piece % pieces) * LANES;
        vf sum = vf_zero();
        UNROLL_FOR_LATENCY for (int strand = 0; strand < args.strands; strand++) {
            sum = vf_add(sum, vf_load_local(strands + strand * pieces * LANES));
        }
        end_product(args.ending, sum, c + row * args.c_pitch, bias, column, args.columns);
    }
}
