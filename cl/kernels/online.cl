#include "kernels/online.h"

#include "kernels/parts/lattice.cl"
#include "kernels/parts/ranking.cl"

/* Lanes past the last node repeat it, and so never win. */
FUNCTION void weave(online_args args, GLOBAL const float *codebook, int first, GLOBAL float *to) {
    const Lattice lattice = args.lattice;
    const vi nodes = vi_count_up_to(first, lattice.width * lattice.height - 1);
    for (int column = 0; column < args.columns; column++)
        vf_store(to + column * LANES,
                 vf_gather(codebook + column, vi_mul(nodes, vi_splat(args.columns))));
    const vi y = vi_round(vf_madd(vf_add(vf_from_int(nodes), vf_splat(0.5F)),
                                  vf_splat(1.F / (float)lattice.width), vf_splat(-0.5F)));
    const vf x = vf_from_int(vi_sub(nodes, vi_mul(y, vi_splat(lattice.width))));
    vf_store(to + args.columns * LANES,
             vf_madd(vf_from_int(vi_and(y, vi_splat(1))), vf_splat(lattice.odd_row_shift), x));
    vf_store(to + (args.columns + 1) * LANES, vf_from_int(y));
}

FUNCTION vf offset_to(float cell, vf weights) {
    const vf cells = vf_splat(cell);
    return vf_select(vf_equal(cells, cells), vf_sub(cells, weights), vf_zero());
}

/* Moves a vector of nodes `rates` of the way to `row`, and gives their distances from `next`. */
FUNCTION vf move_and_measure(GLOBAL float *nodes, int columns, GLOBAL const float *row, vf rates,
                             GLOBAL const float *bounds, GLOBAL const float *next,
                             const bool moves) {
    vf sum = vf_zero();
    UNROLL_FOR_LATENCY for (ptrdiff_t column = 0; column < columns; column++) {
        vf weights = vf_load(nodes + column * LANES);
        if (moves) {
            weights = vf_madd(rates, offset_to(row[column], weights), weights);
            if (bounds)
                weights = vf_clamp(weights, bounds[2 * column], bounds[2 * column + 1]);
            vf_store(nodes + column * LANES, weights);
        }
        const vf offset = offset_to(next[column], weights);
        sum = vf_madd(offset, offset, sum);
    }
    return sum;
}

KERNEL(online) {
    const Lattice lattice = args.lattice;
    const int nodes = lattice.width * lattice.height;
    const int vectors = ceiling(nodes, LANES);
    const int floats = (args.columns + 2) * LANES; /* of a vector of nodes */
    const int first = GANG * ceiling(vectors, GANGS);
    const int end = least(first + ceiling(vectors, GANGS), vectors);
    data += group * args.data_step;
    codebook += group * nodes * args.columns;
    woven += group * vectors * floats;
    for (int vector = first; vector < end; vector++)
        weave(args, codebook, vector * LANES, woven + vector * floats);
    group_barrier();

    int winner = 0;
    for (int step = -1; step < args.steps; step++) {
        GLOBAL const float *row = data + order[most(step, 0)] * args.data_pitch;
        GLOBAL const float *next = data + order[least(step + 1, args.steps - 1)] * args.data_pitch;
        const float rate = schedule[2 * most(step, 0)];
        const float radius = schedule[2 * most(step, 0) + 1];
        const int y = winner / lattice.width;
        const float x = lattice_x(lattice, winner % lattice.width, y);
        Ranking ranking = ranking_start();
        for (int vector = first; vector < end; vector++) {
            GLOBAL float *own = woven + vector * floats;
            GLOBAL const float *ys = own + floats - LANES;
            vf distances;
            if (step >= 0 && reaches_rows(lattice, y, (int)ys[0], (int)ys[LANES - 1], radius)) {
                const vf rates = vf_mul(vf_splat(rate),
                                        influence(lattice, vf_sub(vf_load(ys - LANES), vf_splat(x)),
                                                  vf_sub(vf_load(ys), vf_splat((float)y)), radius));
                distances = move_and_measure(
                    own, args.columns, row, rates,
                    lattice.neighbourhood == NEIGHBOURHOOD_MEXICAN_HAT ? bounds : 0, next, true);
            } else {
                distances = move_and_measure(own, args.columns, row, vf_zero(), 0, next, false);
            }
            ranking = ranking_offer(ranking, distances, vi_count_from(vector * LANES), false);
        }
        winner = ranking_overall_winner(ranking, scratch);
    }

    DEALT (node, nodes) {
        GLOBAL const float *lane = woven + node / LANES * floats + node % LANES;
        for (int column = 0; column < args.columns; column += LANES) {
            const vi places = vi_mul(vi_count_up_to(column, args.columns - 1), vi_splat(LANES));
            vf_store_first(codebook + node * args.columns + column, vf_gather(lane, places),
                           args.columns - column);
        }
    }
}
