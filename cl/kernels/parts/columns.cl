/* As vf_load_columns, of a block that has only so many rows and columns; the rest reads as 0. */
#ifndef TERCET_KERNELS_PARTS_COLUMNS_CL
#define TERCET_KERNELS_PARTS_COLUMNS_CL

FUNCTION void load_columns_within(vf four[4], GLOBAL const float *from, int pitch, int rows,
                                  int columns) {
    if (rows >= LANES && columns >= 4) {
        vf_load_columns(four, from, pitch);
        return;
    }
    const vm is_inside = vi_less(vi_lane(), vi_splat(rows));
    const vi offsets = vi_select(is_inside, vi_mul(vi_lane(), vi_splat(pitch)), vi_splat(0));
    UNROLLED (column, 4)
        four[column] = rows > 0 && column < columns
                           ? vf_select(is_inside, vf_gather(from + column, offsets), vf_zero())
                           : vf_zero();
}

#endif
