#include "kernels/pick.h"

FUNCTION vi vi_gather(GLOBAL const int *from, vi index) {
    return vi_from_bits(vf_gather((GLOBAL const float *)from, index));
}

KERNEL(pick) {
    const int stretches = ceiling(args.length, PICK_BLOCKS * LANES);
    const int cells = args.length * args.columns;
    const vi last = vi_splat(args.length - 1);
    SPREAD (item, args.lists * args.sets * stretches * args.columns) {
        const int first = item % args.columns * LANES; /* among a block's cells */
        const int top = item / args.columns % stretches * PICK_BLOCKS * LANES;
        const int table = item / args.columns / stretches;

        /* Divides by rounding, from the middle of the row. */
        const vi cell = vi_count_from(first);
        const vf centred = vf_sub(vf_from_int(cell), vf_splat(0.5F * (float)(args.columns - 1)));
        const vi down = vi_round(vf_mul(centred, vf_splat(1.F / (float)args.columns)));
        const vi column = vi_sub(cell, vi_mul(down, vi_splat(args.columns)));
        const vi starts = vi_mul(vi_gather(slots + table % args.sets * args.columns, column),
                                 vi_splat(args.pitch));

        for (int block = top; block < least(top + PICK_BLOCKS * LANES, args.length);
             block += LANES) {
            vi row = vi_add(down, vi_splat(block));
            row = vi_select(vi_less(row, last), row, last);
            if (args.has_rows)
                row = vi_gather(rows + table / args.sets * args.length, row);
            const int at = block * args.columns + first;
            if (at < cells)
                vf_store_first(tables + table * cells + at, vf_gather(pool, vi_add(starts, row)),
                               cells - at);
        }
    }
}
