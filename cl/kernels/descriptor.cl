#include "kernels/descriptor.h"

#include "kernels/parts/patch.cl"

/* The length of the descriptor once it is scaled and capped. */
FUNCTION vf length_of(GLOBAL const float *here, GLOBAL const int *offsets, int count, vf scale,
                      vf cap) {
    vf squares = vf_zero();
    UNROLL_FOR_LATENCY for (int k = 0; k < count; k++) {
        const vf value = vf_min(vf_mul(vf_load_unaligned(here + offsets[k]), scale), cap);
        squares = vf_madd(value, value, squares);
    }
    return vf_sqrt(squares);
}

KERNEL(descriptor) {
    const vf one = vf_splat(1.F);
    const vf uncapped = vf_splat(1e18F);
    const vf plain = vf_splat(1.F / args.unit);
    SPREAD (index, args.patches.strips.count) {
        const Patch patch = patch_at(args.patches, index, args.width, args.height);
        OVER_PATCH (patch, y, x) {
            GLOBAL float *here = planes + y * args.spacing.pitch + x;
            const vf whole = length_of(here, offsets, args.count, plain, uncapped);
            const vm is_long = vf_less(vf_splat(args.shortest), whole);
            const vf scale = vf_div(plain, vf_select(is_long, whole, one));
            const vf cap = vf_select(is_long, vf_splat(DESCRIPTOR_CAP), uncapped);
            const vf capped = length_of(here, offsets, args.count, scale, cap);
            const vf rescale = vf_div(one, vf_select(is_long, capped, one));
            for (int k = 0; k < args.count; k++) {
                const vf value = vf_min(vf_mul(vf_load_unaligned(here + offsets[k]), scale), cap);
                vf_store_first(here + args.to + k * args.spacing.stride, vf_mul(value, rescale),
                               patch.right - x);
            }
        }
    }
}
