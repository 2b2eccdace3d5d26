#include "kernels/smooth.h"

#include "kernels/parts/counts.cl"
#include "kernels/parts/lattice.cl"

#define RUN (SMOOTH_STRIP - SMOOTH_TILE + 1) /* nodes that one strip serves */

/* Adds `count` nodes' totals, with the weights in `strip`, to each of the tile's sums. */
FUNCTION void add_run(vf sums[2][SMOOTH_TILE], smooth_args args, GLOBAL const float *totals,
                      int count, int column, LOCAL const float *strip) {
    UNROLL_FOR_LATENCY for (int i = 0; i < count; i++) {
        GLOBAL const float *own = totals + i * (args.columns + args.counts);
        const vf cells = vf_load_first(own + column, args.columns - column);
        const vf rows = load_counts(own, args.columns, args.counts, column);
        UNROLLED (t, SMOOTH_TILE) {
            const vf weight = vf_splat(strip[i + SMOOTH_TILE - 1 - t]);
            sums[0][t] = vf_madd(weight, cells, sums[0][t]);
            sums[1][t] = vf_madd(weight, rows, sums[1][t]);
        }
    }
}

KERNEL(smooth) {
    const Lattice lattice = args.lattice;
    const int vectors = ceiling(args.columns, LANES);
    const int tiles = ceiling(lattice.width, SMOOTH_TILE);
    const int column = group % vectors * LANES;
    const int left = group / vectors % tiles * SMOOTH_TILE;
    const int line = group / vectors / tiles; /* among all maps' rows */
    const int y = args.top + line % args.rows;
    const int width = args.columns + args.counts;
    totals += line / args.rows * lattice.width * lattice.height * width;

    vf sums[2][SMOOTH_TILE];
    UNROLLED (t, SMOOTH_TILE)
        sums[0][t] = sums[1][t] = vf_zero();
    LOCAL float *strip = scratch + GANG * SMOOTH_GANG_FLOATS(LANES);
    for (int first_y = 0; first_y < lattice.height; first_y += GANGS) {
        const int from_y = first_y + GANG;
        const bool counts =
            from_y < lattice.height && reaches_rows(lattice, y, from_y, from_y, *radius);
        for (int from_x = 0; from_x < lattice.width; from_x += RUN) {
            const int count = counts ? least(RUN, lattice.width - from_x) : 0;
            const float offset =
                lattice_x(lattice, from_x, from_y) - lattice_x(lattice, left + SMOOTH_TILE - 1, y);
            for (int i = 0; count && i < count + SMOOTH_TILE - 1; i += LANES)
                vf_store_local(strip + i,
                               influence(lattice,
                                         vf_add(vf_from_int(vi_count_from(i)), vf_splat(offset)),
                                         vf_splat((float)(from_y - y)), *radius));
            group_barrier();
            if (count)
                add_run(sums, args, totals + (from_y * lattice.width + from_x) * width, count,
                        column, strip);
            group_barrier();
        }
    }

    UNROLLED (t, 2 * SMOOTH_TILE)
        vf_store_local(strip + SMOOTH_STRIP + t * LANES, sums[t / SMOOTH_TILE][t % SMOOTH_TILE]);
    group_barrier();
    DEALT (t, least(SMOOTH_TILE, lattice.width - left)) {
        vf cells = vf_zero();
        vf rows = vf_zero();
        for (int gang = 0; gang < GANGS; gang++) {
            LOCAL const float *share = scratch + gang * SMOOTH_GANG_FLOATS(LANES) + SMOOTH_STRIP;
            cells = vf_add(cells, vf_load_local(share + t * LANES));
            rows = vf_add(rows, vf_load_local(share + (SMOOTH_TILE + t) * LANES));
        }
        GLOBAL float *weights =
            codebook + (line * lattice.width + left + t) * args.columns + column;
        const int lanes = args.columns - column;
        vf_store_first(
            weights,
            vf_select(vf_less(vf_zero(), rows), vf_div(cells, rows), vf_load_first(weights, lanes)),
            lanes);
    }
}
