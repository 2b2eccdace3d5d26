#include "kernels/vary.h"

#include "kernels/parts/patch.cl"

FUNCTION vf above_ring(GLOBAL const float *here, int across, int down, int lanes) {
    const vf row = vf_add(vf_load_first(here - across, lanes), vf_load_first(here + across, lanes));
    const vf column = vf_add(vf_load_first(here - down, lanes), vf_load_first(here + down, lanes));
    return vf_madd(vf_add(row, column), vf_splat(-0.25F), vf_load_first(here, lanes));
}

KERNEL(vary) {
    const Variation how = args.variation;
    SPREAD (index, args.patches.strips.count) {
        const Patch patch = patch_at(args.patches, index, args.width, args.height);
        OVER_PATCH (patch, y, x) {
            GLOBAL const float *here = input + y * args.in_pitch + x;
            const int lanes = patch.right - x;
            vf value = vf_load_first(here, lanes);
            value = vf_madd(above_ring(here, 1, args.in_pitch, lanes), vf_splat(how.fine), value);
            value =
                vf_madd(above_ring(here, 2, 2 * args.in_pitch, lanes), vf_splat(how.coarse), value);
            value = vf_madd(value, vf_splat(how.gain), vf_splat(how.offset));
            if (how.noise > 0) {
                const vi place = vi_count_from(args.first_pixel + y * args.whole_width + x);
                const vf spread = vf_sub(vf_random(how.key, place), vf_random(~how.key, place));
                value = vf_madd(spread, vf_splat(how.noise * 2.44948974F), value); /* root of 6 */
            }
            vf_store_first(output + y * args.out_pitch + x, value, lanes);
        }
    }
}
