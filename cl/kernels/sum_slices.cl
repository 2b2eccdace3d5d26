#include "kernels/parts/ending.cl"
#include "kernels/sum_slices.h"

KERNEL(sum_slices) {
    const int across = ceiling(args.columns, LANES);
    const int first = group * args.vectors_a_group;
    const int vectors = least(args.vectors_a_group, args.rows * across - first);
    DEALT (item, vectors * args.strands) {
        const int vector = first + item % vectors;
        GLOBAL const float *terms =
            matrices + vector / across * args.pitch + vector % across * LANES;
        vf sum = vf_zero();
        UNROLL_FOR_LATENCY for (int slice = item / vectors; slice < args.slices;
                                slice += args.strands) {
            sum = vf_add(sum, vf_load(terms + slice * args.slice_step));
        }
        vf_store_local(scratch + item * LANES, sum);
    }
    group_barrier();
    DEALT (own, vectors) {
        vf sum = vf_zero();
        UNROLL_FOR_LATENCY for (int strand = 0; strand < args.strands; strand++) {
            sum = vf_add(sum, vf_load_local(scratch + (strand * vectors + own) * LANES));
        }
        end_product(args.ending, sum, c + (first + own) / across * args.c_pitch, bias,
                    (first + own) % across * LANES, args.columns);
    }
}
