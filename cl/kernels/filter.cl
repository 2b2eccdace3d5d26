#include "kernels/filter.h"

#include "kernels/parts/patch.cl"

KERNEL(filter) {
    SPREAD (index, args.patches.strips.count) {
        const FilterJob job = jobs[patch_job(args.patches, index)];
        const Patch patch = patch_at(args.patches, index, args.width + job.more_columns,
                                     args.height + job.more_rows);
        for (int top = patch.top; top < patch.bottom; top += FILTER_ROWS)
            for (int x = patch.left; x < patch.right; x += LANES) {
                GLOBAL const float *rows[FILTER_ROWS]; /* those past the last repeat it */
                vf sums[FILTER_ROWS];
                UNROLLED (r, FILTER_ROWS) {
                    rows[r] =
                        input + job.from + least(top + r, patch.bottom - 1) * args.in_pitch + x;
                    sums[r] = vf_zero();
                }
                UNROLL_TWICE for (int k = 0; k < job.taps; k++) {
                    const vf tap = vf_splat(taps[job.first_tap + k]);
                    UNROLLED (r, FILTER_ROWS)
                        sums[r] = vf_madd(tap, vf_load_unaligned(rows[r] + k * job.step), sums[r]);
                }
                UNROLLED (r, FILTER_ROWS)
                    if (top + r < patch.bottom)
                        vf_store_first(output + job.to + (top + r) * args.out_pitch + x, sums[r],
                                       patch.right - x);
            }
    }
}
