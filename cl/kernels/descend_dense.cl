#include "kernels/descend_dense.h"
#include "kernels/parts/descent.cl"
#include "kernels/parts/tile_product.cl"

#define PREFETCHED_ROWS 4

KERNEL(descend_dense) {
    const Step step = *state;
    const Learners all = {weights, momenta, energies};
    const int width = variant.vectors * LANES;
    const int across = args.pitch / width;
    SPREAD (item, args.rows / variant.rows * across) {
        const int top = item / across * variant.rows;
        const int left = item % across * width;
        UNROLLED (row, variant.rows)
            for (int x = 0; x < width; x += LINE_FLOATS) {
                const int ahead = (top + row + PREFETCHED_ROWS) * args.pitch + left + x;
                prefetch_line(weights + ahead);
                if (args.rule.is_adam) {
                    prefetch_line(momenta + ahead);
                    prefetch_line(energies + ahead);
                }
            }

        /* These loads are on their way while the gradient is made. */
        Learner learners[TILE_MOST_ROWS][TILE_MOST_VECTORS];
        UNROLLED (row, variant.rows)
            UNROLLED (v, variant.vectors)
                learners[row][v] =
                    learner_load(all, (top + row) * args.pitch + left + v * LANES, args.rule);
        Tile sums;
        tile_clear(sums, variant.rows, variant.vectors);
        GLOBAL const float *inputs = input + top;
        GLOBAL const float *slopes = gradient + left;
        UNROLL_FOR_LATENCY for (int image = 0; image < args.images; image++) {
            float factors[BUNCH];
            UNROLLED (row, variant.rows) {
                if (row % BUNCH == 0)
                    bunch_load(factors, inputs + row);
                UNROLLED (v, variant.vectors)
                    sums[row][v] = vf_madd(vf_splat(factors[row % BUNCH]),
                                           vf_load(slopes + v * LANES), sums[row][v]);
            }
            inputs += args.input_pitch;
            slopes += args.gradient_pitch;
        }
        UNROLLED (row, variant.rows)
            UNROLLED (v, variant.vectors)
                learner_descend(all, (top + row) * args.pitch + left + v * LANES, learners[row][v],
                                sums[row][v], args.rule, step);
    }
}
