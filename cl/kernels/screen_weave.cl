#include "kernels/screen_weave.h"

#include "kernels/parts/columns.cl"
#include "kernels/parts/ranking.cl"

FUNCTION float centre_of(screen_weave_args args, GLOBAL const float *codebook, int column) {
    float centre = 0.F;
    UNROLLED (i, 4)
        centre +=
            0.25F *
            codebook[args.nodes * (2 * i + 1) / 8 * args.columns + least(column, args.columns - 1)];
    return column < args.columns ? centre : 0.F;
}

KERNEL(screen_weave) {
    const int quads = ceiling(args.columns, 4);
    const int vectors = least(args.span, args.vectors - group * args.span);
    DEALT (item, vectors * args.strands) {
        const int first = (group * args.span + item / args.strands) * LANES;
        vf sum = vf_zero();
        UNROLL_TWICE for (int column = item % args.strands * 4; column < args.columns;
                          column += 4 * args.strands) {
            vf four[4];
            load_columns_within(four, input + least(first, args.count - 1) * args.pitch + column,
                                args.pitch, args.count - first, args.columns - column);
            UNROLLED (i, 4) {
                const int at = first * 4 * quads + (column + i) * LANES;
                const vf offsets = vf_sub(four[i], vf_splat(centre_of(args, codebook, column + i)));
                vf_store(centred + at, vf_mul(offsets, vf_splat(args.sign)));
                if (args.wants_plain)
                    vf_store(plain + at, four[i]);
                sum = vf_madd(offsets, offsets, sum);
            }
        }
        vf_store_local(scratch + item * LANES, sum);
    }
    group_barrier();
    DEALT (vector, vectors) {
        const int first = (group * args.span + vector) * LANES;
        vf sum = vf_zero();
        for (int strand = 0; strand < args.strands; strand++)
            sum = vf_add(sum, vf_load_local(scratch + (vector * args.strands + strand) * LANES));
        vf_store(squares + first, vf_select(vi_less(vi_count_from(first), vi_splat(args.count)),
                                            vf_mul(sum, vf_splat(args.weight)), vf_infinity()));
    }
}
