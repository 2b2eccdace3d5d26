#include "kernels/window.h"

#include "kernels/parts/patch.cl"

FUNCTION int mirror_row(int y, int height) {
    while (y < 0 || y >= height)
        y = y < 0 ? -1 - y : 2 * height - 1 - y;
    return y;
}

/* The input's columns for the lanes from `first` on. */
FUNCTION vi source_columns(window_args args, int first) {
    const int width = args.whole_width;
    vi x = vi_count_from(first);
    for (int outside = most(-first, first + LANES - width); outside > 0; outside -= width) {
        x = vi_select(vi_less(x, vi_splat(0)), vi_sub(vi_splat(-1), x), x);
        x = vi_select(vi_less(x, vi_splat(width)), x, vi_sub(vi_splat(2 * width - 1), x));
    }
    if (args.flips)
        x = vi_sub(vi_splat(width - 1), x);
    for (int i = 0; i < args.doublings; i++)
        x = vi_shift_right(x, 1);
    return x;
}

KERNEL(window) {
    SPREAD (index, args.patches.strips.count) {
        const Patch patch = patch_at(args.patches, index, args.width, args.height);
        OVER_PATCH (patch, y, x) {
            const int row = mirror_row(args.top + y, args.whole_height) >> args.doublings;
            GLOBAL const float *from =
                input + patch.job * args.in.stride + (row - args.first_row) * args.in.pitch;
            const int first = args.left + x;
            const bool is_plain =
                !args.flips && !args.doublings && first >= 0 && first + LANES <= args.whole_width;
            const vf values = is_plain ? vf_load_unaligned(from + first)
                                       : vf_gather(from, source_columns(args, first));
            vf_store_first(output + patch.job * args.out.stride + y * args.out.pitch + x, values,
                           patch.right - x);
        }
    }
}
