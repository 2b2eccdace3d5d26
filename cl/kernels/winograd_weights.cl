#include "kernels/winograd_weights.h"

/* G g, in place: the filter as a polynomial, at 0, 1, -1, then 2 and -2 if m is 4, and infinity. */
FUNCTION void transform_filter(vf g[6], const int m) {
    const vf middle = g[1];
    const vf last = g[2];
    const vf even_at_1 = vf_add(g[0], last);
    const vf scale_at_1 = vf_splat(m == 2 ? 0.5F : -1.F / 6);
    g[1] = vf_mul(vf_add(even_at_1, middle), scale_at_1);
    g[2] = vf_mul(vf_sub(even_at_1, middle), scale_at_1);
    g[m + 1] = last;
    if (m == 4) {
        const vf even_at_2 = vf_madd(vf_splat(4.F), last, g[0]);
        g[3] = vf_mul(vf_madd(vf_splat(2.F), middle, even_at_2), vf_splat(1.F / 24));
        g[4] = vf_mul(vf_madd(vf_splat(-2.F), middle, even_at_2), vf_splat(1.F / 24));
        g[0] = vf_mul(g[0], vf_splat(0.25F));
    }
}

KERNEL(winograd_weights) {
    const int side = variant.m + 2;
    const int tap_step = args.channels * args.pitch;
    const int position_step = ceiling(args.channels, BUNCH) * BUNCH * args.pitch;
    SPREAD (vector, tap_step / LANES) {
        const int at = vector * LANES;
        vf rows[3][6];
        UNROLLED (y, 3) {
            UNROLLED (x, 3)
                rows[y][x] = vf_load(weights + (y * 3 + x) * tap_step + at);
            transform_filter(rows[y], variant.m);
        }
        UNROLLED (x, side) {
            vf column[6];
            UNROLLED (y, 3)
                column[y] = rows[y][x];
            transform_filter(column, variant.m);
            UNROLLED (y, side)
                vf_store(transformed + (x * side + y) * position_step + at, column[y]);
        }
        if (at < args.pitch)
            vf_store(transformed + side * side * position_step + at,
                     vf_load(weights + 9 * tap_step + at));
    }
}
