#include "kernels/ldnn_map.h"

#define MOST_UNITS 16
#define MOST_ROWS 3

FUNCTION void multiply_tile(int inputs, GLOBAL const int *offsets, GLOBAL const float *weights,
                            GLOBAL const float *rows[MOST_ROWS], vf sums[MOST_UNITS][MOST_ROWS],
                            const ldnn_map_variant variant) {
    UNROLLED (unit, variant.units)
        UNROLLED (r, variant.rows)
            sums[unit][r] = vf_zero();
    UNROLL_FOR_LATENCY for (int k = 0; k < inputs; k++) {
        vf values[MOST_ROWS];
        UNROLLED (r, variant.rows)
            values[r] = vf_load_unaligned(rows[r] + offsets[k]);
        UNROLLED (bunch, variant.units / BUNCH) {
            const int unit = bunch * BUNCH;
            float factors[BUNCH];
            bunch_load(factors, weights + unit / QUAD * QUAD * variant.strands + unit % QUAD);
            UNROLLED (b, BUNCH)
                UNROLLED (r, variant.rows)
                    sums[unit + b][r] = vf_madd(vf_splat(factors[b]), values[r], sums[unit + b][r]);
        }
        weights += variant.units * variant.strands;
    }
}

/* Leaves the product of 1 - g over one strand's groups in `none`, a vector a row. */
FUNCTION void run_strand(ldnn_map_args args, GLOBAL const int *offsets, GLOBAL const float *weights,
                         GLOBAL const float *rows[MOST_ROWS], LOCAL float *none,
                         const ldnn_map_variant variant) {
    const vf one = vf_splat(1.F);
    vf inverses[MOST_ROWS]; /* of g so far, so that a group needs one division */
    UNROLLED (r, variant.rows) {
        inverses[r] = one;
        vf_store_local(none + r * LANES, one);
    }
    int quads_left = args.quads_a_group;
    for (int tile = 0; tile < args.tiles; tile++) {
        vf sums[MOST_UNITS][MOST_ROWS];
        multiply_tile(args.inputs, offsets, weights, rows, sums, variant);
        weights += args.inputs * variant.units * variant.strands;
        UNROLLED (quad, variant.units / QUAD) {
            UNROLLED (unit, QUAD)
                UNROLLED (r, variant.rows) {
                    const vf odds =
                        vf_exp(vf_min(sums[quad * QUAD + unit][r], vf_splat(LDNN_MOST_LOGIT)));
                    inverses[r] = vf_min(vf_madd(inverses[r], odds, inverses[r]),
                                         vf_splat(1.F / LDNN_LEAST_GROUP));
                }
            if (--quads_left > 0)
                continue;
            quads_left = args.quads_a_group;
            UNROLLED (r, variant.rows) {
                const vf g = vf_div(one, args.was_dropped ? vf_sqrt(inverses[r]) : inverses[r]);
                vf_store_local(none + r * LANES, vf_mul(vf_load_local(none + r * LANES),
                                                        vf_max(vf_sub(one, g), vf_zero())));
                inverses[r] = one;
            }
        }
    }
}

typedef struct {
    int head, top, left;
} Corner;

FUNCTION Corner corner_of(ldnn_map_args args, int patch, const int rows) {
    const int band = patch / args.across;
    const Corner corner = {band % args.heads, band / args.heads * rows,
                           patch % args.across * LANES};
    return corner;
}

KERNEL(ldnn_map) {
    const int first = group * args.patches_a_group;
    const int patches = least(args.patches_a_group, args.across * args.down * args.heads - first);
    const int head_floats = args.tiles * args.inputs * variant.units * variant.strands;
    DEALT (item, patches * variant.strands) {
        const Corner corner = corner_of(args, first + item / variant.strands, variant.rows);
        GLOBAL const float *rows[MOST_ROWS]; /* those past the last repeat it */
        UNROLLED (r, variant.rows)
            rows[r] = planes + least(corner.top + r, args.height - 1) * args.pitch + corner.left;
        run_strand(args, offsets,
                   weights + corner.head * head_floats + item % variant.strands * QUAD, rows,
                   scratch + item * variant.rows * LANES, variant);
    }
    group_barrier();

    DEALT (item, patches * variant.rows) {
        const int patch = item / variant.rows;
        const int r = item % variant.rows;
        const Corner corner = corner_of(args, first + patch, variant.rows);
        vf none = vf_splat(1.F);
        UNROLLED (strand, variant.strands)
            none =
                vf_mul(none, vf_load_local(scratch +
                                           ((patch * variant.strands + strand) * variant.rows + r) *
                                               LANES));
        if (corner.top + r < args.height)
            vf_store_first(output + corner.head * args.out.stride +
                               (corner.top + r) * args.out.pitch + corner.left,
                           vf_sub(vf_splat(1.F), args.was_dropped ? vf_sqrt(none) : none),
                           args.width - corner.left);
    }
}
