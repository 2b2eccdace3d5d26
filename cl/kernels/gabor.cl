#include "kernels/gabor.h"

#include "kernels/parts/patch.cl"

/* Each is named for the wave across, then the wave down. */
typedef struct {
    vf cos_cos, cos_sin, sin_cos, sin_sin;
} Waves;

FUNCTION vf magnitude_at(Waves sums, const int angle, int clips) {
    const vf mirror = vf_splat(angle % 2 ? -1.F : 1.F);
    vf even = vf_sub(sums.cos_cos, vf_mul(mirror, sums.sin_sin));
    vf odd = vf_mul(vf_madd(mirror, sums.cos_sin, sums.sin_cos), vf_splat(angle < 2 ? -1.F : 1.F));
    if (clips) {
        even = vf_clamp(even, 0.F, 1.F);
        odd = vf_clamp(odd, 0.F, 1.F);
    }
    return vf_sqrt(vf_madd(even, even, vf_mul(odd, odd)));
}

KERNEL(gabor) {
    SPREAD (index, args.patches.strips.count) {
        const Patch patch = patch_at(args.patches, index, args.width, args.height);
        const GaborJob job = jobs[patch.job];
        for (int x = patch.left; x < patch.right; x += LANES)
            for (int top = patch.top; top < patch.bottom; top += GABOR_ROWS) {
                GLOBAL float *rows[GABOR_ROWS];
                Waves sums[GABOR_ROWS];
                UNROLLED (r, GABOR_ROWS) {
                    rows[r] = planes + least(top + r, patch.bottom - 1) * args.pitch + x;
                    sums[r].cos_cos = sums[r].cos_sin = sums[r].sin_cos = sums[r].sin_sin =
                        vf_zero();
                }
                UNROLL_TWICE for (int k = 0; k < job.taps; k++) {
                    const vf cosine = vf_splat(taps[job.first_tap + k]);
                    const vf sine = vf_splat(taps[job.first_tap + job.taps + k]);
                    UNROLLED (r, GABOR_ROWS) {
                        const vf c = vf_load(rows[r] + job.cosines + k * args.pitch);
                        const vf s = vf_load(rows[r] + job.sines + k * args.pitch);
                        sums[r].cos_cos = vf_madd(c, cosine, sums[r].cos_cos);
                        sums[r].cos_sin = vf_madd(c, sine, sums[r].cos_sin);
                        sums[r].sin_cos = vf_madd(s, cosine, sums[r].sin_cos);
                        sums[r].sin_sin = vf_madd(s, sine, sums[r].sin_sin);
                    }
                }
                UNROLLED (r, GABOR_ROWS)
                    UNROLLED (angle, GABOR_ANGLES)
                        if (top + r < patch.bottom && job.to[angle] != GABOR_UNWANTED)
                            vf_store_first(rows[r] + job.to[angle],
                                           magnitude_at(sums[r], angle, args.clips),
                                           patch.right - x);
            }
    }
}
