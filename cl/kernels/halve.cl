#include "kernels/halve.h"

#include "kernels/parts/patch.cl"

FUNCTION vi at_most(vi x, int last) {
    return vi_select(vi_less(x, vi_splat(last)), x, vi_splat(last));
}

/* The pixels 2x and 2x + 1 of a row, for the lanes from x on. A processor's gather is slow, so away
 * from the row's end it takes them as columns, and drops the other two. */
FUNCTION void load_pairs(vf pairs[4], GLOBAL const float *row, int x, int width) {
    if (BUNCH == 1 && 2 * (x + LANES + 1) <= width) {
        vf_load_columns(pairs, row + 2 * x, 2);
        return;
    }
    const vi even = vi_shift_left(vi_count_from(x), 1);
    pairs[0] = vf_gather(row, at_most(even, width - 1));
    pairs[1] = vf_gather(row, at_most(vi_add(even, vi_splat(1)), width - 1));
}

KERNEL(halve) {
    SPREAD (index, args.patches.strips.count) {
        const Patch patch =
            patch_at(args.patches, index, ceiling(args.in_width, 2), ceiling(args.in_height, 2));
        OVER_PATCH (patch, y, x) {
            GLOBAL const float *row = input + patch.job * args.in.stride + 2 * y * args.in.pitch;
            vf above[4];
            vf below[4];
            load_pairs(above, row, x, args.in_width);
            load_pairs(below, row + (2 * y + 1 < args.in_height ? args.in.pitch : 0), x,
                       args.in_width);
            const vf result =
                args.takes_greatest
                    ? vf_max(vf_max(above[0], above[1]), vf_max(below[0], below[1]))
                    : vf_mul(vf_add(vf_add(above[0], above[1]), vf_add(below[0], below[1])),
                             vf_splat(0.25F));
            vf_store_first(output + patch.job * args.out.stride + y * args.out.pitch + x, result,
                           patch.right - x);
        }
    }
}
