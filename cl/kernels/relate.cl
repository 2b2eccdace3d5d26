#include "kernels/relate.h"

#include "kernels/parts/patch.cl"

#define PI_F 3.14159265F

FUNCTION void store_lobes(GLOBAL float *to, int stride, int lanes, vf a, vf b, vf magnitude) {
    const float cosines[LOBE_COUNT] = {1,  0.70710678F,  0, -0.70710678F,
                                       -1, -0.70710678F, 0, 0.70710678F};
    const vf inverse = vf_div(vf_splat(1.F), vf_max(magnitude, vf_splat(1e-18F)));
    UNROLLED (k, LOBE_COUNT) {
        const vf along =
            vf_madd(a, vf_splat(cosines[k]), vf_mul(b, vf_splat(cosines[(k + 6) % 8])));
        /* The floor keeps the ninth power clear of subnormal numbers. */
        const vf cosine = vf_max(vf_mul(along, inverse), vf_splat(0.03F));
        const vf cube = vf_mul(cosine, vf_mul(cosine, cosine));
        vf_store_first(to + k * stride, vf_mul(vf_mul(magnitude, cube), vf_mul(cube, cube)), lanes);
    }
}

/* From 0 to pi. Halving the angle twice leaves little for the arc tangent's series to do. */
FUNCTION vf unsigned_angle(vf a, vf b, vf magnitude) {
    const vf one = vf_splat(1.F);
    vf tangent = vf_div(vf_abs(b), vf_max(vf_add(magnitude, vf_abs(a)), vf_splat(1e-18F)));
    tangent = vf_div(tangent, vf_add(one, vf_sqrt(vf_madd(tangent, tangent, one))));
    vf sum = vf_zero();
    UNROLLED (term, 8)
        sum = vf_sub(vf_splat(4.F / (float)(15 - 2 * term)), vf_mul(sum, vf_mul(tangent, tangent)));
    const vf acute = vf_mul(sum, tangent);
    return vf_select(vf_less(vf_mul(a, b), vf_zero()), vf_sub(vf_splat(PI_F), acute), acute);
}

FUNCTION void store_bins(GLOBAL float *to, int stride, int lanes, vf a, vf b, vf magnitude) {
    const vf place = vf_mul(unsigned_angle(a, b, magnitude), vf_splat(BIN_COUNT / PI_F));
    for (int k = 0; k < BIN_COUNT; k++) {
        const vf apart = vf_abs(vf_sub(place, vf_splat((float)k + 0.5F)));
        const vf nearest = vf_min(apart, vf_sub(vf_splat(BIN_COUNT), apart));
        const vf share = vf_max(vf_sub(vf_splat(1.F), nearest), vf_zero());
        vf_store_first(to + k * stride, vf_mul(magnitude, share), lanes);
    }
}

KERNEL(relate) {
    SPREAD (index, args.patches.strips.count) {
        const RelateJob job = jobs[patch_job(args.patches, index)];
        const Patch patch =
            patch_at(args.patches, index, args.width + job.more, args.height + job.more);
        OVER_PATCH (patch, y, x) {
            GLOBAL float *here = planes + y * args.spacing.pitch + x;
            const int lanes = patch.right - x;
            const vf a = vf_load_first(here + job.a, lanes);
            const vf b = vf_load_first(here + job.b, lanes);
            const vf magnitude = vf_sqrt(vf_madd(a, a, vf_mul(b, b)));
            if (job.relation == RELATE_RATIO)
                vf_store_first(here + job.to, vf_div(a, vf_add(b, vf_splat(1e-5F))), lanes);
            else if (job.relation == RELATE_MAGNITUDE)
                vf_store_first(here + job.to, magnitude, lanes);
            else if (job.relation == RELATE_LOBES)
                store_lobes(here + job.to, args.spacing.stride, lanes, a, b, magnitude);
            else
                store_bins(here + job.to, args.spacing.stride, lanes, a, b, magnitude);
        }
    }
}
