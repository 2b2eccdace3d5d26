#include "kernels/parts/columns.cl"
#include "kernels/transpose.h"

/* A group takes a square, so that whole lines of cache are used on both sides while they are near.
 */
KERNEL(transpose) {
    const int across = ceiling(args.columns, TRANSPOSE_SIDE);
    const int down = ceiling(args.rows, TRANSPOSE_SIDE);
    const int matrix = group / across / down;
    const int top = group / across % down * TRANSPOSE_SIDE;
    const int left = group % across * TRANSPOSE_SIDE;
    GLOBAL const float *from = input + matrix * args.in_step;
    GLOBAL float *to = output + matrix * args.out_step;
    const int lines_across = TRANSPOSE_SIDE / LINE_FLOATS;
    const int pitch = TRANSPOSE_SIDE + SKEW;

    DEALT (item, TRANSPOSE_SIDE / LANES * TRANSPOSE_SIDE / 4) {
        const int row = item / (TRANSPOSE_SIDE / 4) * LANES;
        const int column = item % (TRANSPOSE_SIDE / 4) * 4;
        const int rows = args.rows - top - row;
        const int columns = args.columns - left - column;
        if (rows <= 0 || columns <= 0)
            continue;
        UNROLLED (i, ceiling(4 * LANES, LINE_FLOATS)) { /* a share of the next square */
            const int line = item * ceiling(4 * LANES, LINE_FLOATS) + i;
            prefetch_line(from + (top + line / lines_across) * args.in_pitch + left +
                          TRANSPOSE_SIDE + line % lines_across * LINE_FLOATS);
        }
        vf four[4];
        load_columns_within(four, from + (top + row) * args.in_pitch + left + column, args.in_pitch,
                            rows, columns);
        UNROLLED (i, 4)
            vf_store_local(scratch + (column + i) * pitch + row, four[i]);
    }
    group_barrier();
    DEALT (column, least(TRANSPOSE_SIDE, args.columns - left))
        for (int row = 0; row < least(TRANSPOSE_SIDE, args.rows - top); row += LANES) {
            GLOBAL float *place = to + (left + column) * args.out_pitch + top + row;
            const vf vector = vf_load_local(scratch + column * pitch + row);
            const int lanes = args.rows - top - row;
            if (args.streams && lanes >= LANES && (size_t)place % sizeof(float[LANES]) == 0)
                vf_stream(place, vector);
            else
                vf_store_first(place, vector, lanes);
        }
    if (args.streams)
        streams_finish();
}
