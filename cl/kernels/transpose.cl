#include "kernels/transpose.h"

KERNEL(transpose) {
    const int across = ceiling(args.columns, TRANSPOSE_COLUMNS);
    const int down = ceiling(args.rows, LANES);
    SPREAD (item, args.matrices * down * across) {
        const int matrix = item / across / down;
        const int top = item / across % down * LANES;
        const int left = item % across * TRANSPOSE_COLUMNS;
        const int rows = args.rows - top;
        const int columns = least(args.columns - left, TRANSPOSE_COLUMNS);
        GLOBAL const float *from = input + matrix * args.in_step + top * args.in_pitch + left;
        GLOBAL float *to = output + matrix * args.out_step + left * args.out_pitch + top;

        int column = 0;
        for (; rows >= LANES && column + 4 <= columns; column += 4) {
            vf four[4];
            vf_load_columns(four, from + column, args.in_pitch);
            UNROLLED (i, 4)
                vf_store_first(to + (column + i) * args.out_pitch, four[i], LANES);
        }
        const vi row = vi_select(vi_less(vi_lane(), vi_splat(rows)), vi_lane(), vi_splat(0));
        for (; column < columns; column++)
            vf_store_first(to + column * args.out_pitch,
                           vf_gather(from + column, vi_mul(row, vi_splat(args.in_pitch))), rows);
    }
}
