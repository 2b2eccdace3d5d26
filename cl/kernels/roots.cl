#include "kernels/parts/group_sum.cl"
#include "kernels/roots.h"

FUNCTION vf root_less(GLOBAL const int *counts, int first, int rows, float mean) {
    const vf root = vf_sqrt(vf_from_int(vi_load_first(counts + first, rows - first)));
    return vf_keep_first(vf_sub(root, vf_splat(mean)), rows - first);
}

KERNEL(roots) {
    const int vectors = ceiling(args.rows, LANES);
    counts += group * args.pitch;
    pool += slots[group] * args.pitch;

    vf sum = vf_zero();
    DEALT (v, vectors)
        sum = vf_add(sum, root_less(counts, v * LANES, args.rows, 0));
    const float mean = group_sum(sum, scratch) / (float)args.rows;

    vf squares = vf_zero();
    DEALT (v, vectors) {
        const vf difference = root_less(counts, v * LANES, args.rows, mean);
        squares = vf_madd(difference, difference, squares);
    }
    const float variance = group_sum(squares, scratch) / (float)args.rows;
    const vf scale = vf_div(vf_splat(1.F), vf_sqrt(vf_splat(variance + ROOTS_LEAST_VARIANCE)));

    DEALT (v, vectors)
        vf_store_first(pool + v * LANES,
                       vf_mul(root_less(counts, v * LANES, args.rows, mean), scale),
                       args.rows - v * LANES);
    if (GANG == 0)
        vf_store_first(moments + 2 * group,
                       vf_select(vi_less(vi_lane(), vi_splat(1)), vf_splat(mean), scale), 2);
}
