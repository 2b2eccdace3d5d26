#include "kernels/halve.h"

#include "kernels/parts/patch.cl"

FUNCTION vi at_most(vi x, int last) {
    return vi_select(vi_less(x, vi_splat(last)), x, vi_splat(last));
}

KERNEL(halve) {
    SPREAD (index, args.patches.strips.count) {
        const Patch patch =
            patch_at(args.patches, index, ceiling(args.in_width, 2), ceiling(args.in_height, 2));
        OVER_PATCH (patch, y, x) {
            GLOBAL const float *above = input + patch.job * args.in.stride + 2 * y * args.in.pitch;
            GLOBAL const float *below = above + (2 * y + 1 < args.in_height ? args.in.pitch : 0);
            const vi even = vi_shift_left(vi_count_from(x), 1);
            const vi left = at_most(even, args.in_width - 1);
            const vi right = at_most(vi_add(even, vi_splat(1)), args.in_width - 1);
            const vf a = vf_gather(above, left);
            const vf b = vf_gather(above, right);
            const vf c = vf_gather(below, left);
            const vf d = vf_gather(below, right);
            const vf result = args.takes_greatest
                                  ? vf_max(vf_max(a, b), vf_max(c, d))
                                  : vf_mul(vf_add(vf_add(a, b), vf_add(c, d)), vf_splat(0.25F));
            vf_store_first(output + patch.job * args.out.stride + y * args.out.pitch + x, result,
                           patch.right - x);
        }
    }
}
