#include "kernels/descend_dense.h"
#include "kernels/parts/descent.cl"
#include "kernels/parts/tile_product.cl"

#define PREFETCHED_ROWS 4

KERNEL(descend_dense) {
    const Step step = *state;
    const int width = variant.vectors * LANES;
    const int across = args.pitch / width;
    SPREAD (item, ceiling(args.rows, variant.rows) * across) {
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

        Tile sums;
        tile_clear(sums, variant.rows, variant.vectors);
        UNROLL_FOR_LATENCY for (int image = 0; image < args.images; image++) {
            UNROLLED (row, variant.rows) {
                const vf factor =
                    vf_splat(input[image * args.input_pitch + least(top + row, args.rows - 1)]);
                UNROLLED (v, variant.vectors)
                    sums[row][v] = vf_madd(
                        factor, vf_load(gradient + image * args.gradient_pitch + left + v * LANES),
                        sums[row][v]);
            }
        }
        UNROLLED (row, variant.rows)
            if (top + row < args.rows)
                UNROLLED (v, variant.vectors)
                    descend_at((top + row) * args.pitch + left + v * LANES, sums[row][v], args.rule,
                               step, momenta, energies, weights);
    }
}
