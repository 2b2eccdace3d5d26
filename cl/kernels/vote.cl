#include "kernels/parts/group_sum.cl"
#include "kernels/vote.h"

#define ROWS_AT_ONCE 8

/* The votes of this gang's share of the rows from `first` to `end`, for one vector of nodes. */
FUNCTION vf votes_of(GLOBAL const int *winners, int first, int end, GLOBAL const float *closeness,
                     int pitch) {
    vf sums[ROWS_AT_ONCE];
    UNROLLED (i, ROWS_AT_ONCE)
        sums[i] = vf_zero();
    int row = first + GANG * ROWS_AT_ONCE;
    for (; row + ROWS_AT_ONCE <= end; row += GANGS * ROWS_AT_ONCE)
        UNROLLED (i, ROWS_AT_ONCE)
            sums[i] = vf_add(sums[i], vf_load(closeness + winners[row + i] * pitch));
    vf sum = vf_zero();
    for (; row < end; row++)
        sum = vf_add(sum, vf_load(closeness + winners[row] * pitch));
    UNROLLED (i, ROWS_AT_ONCE)
        sum = vf_add(sum, sums[i]);
    return sum;
}

/* Gang 0 writes the shares of one vector of nodes. */
FUNCTION void label_nodes(vote_args args, GLOBAL const int *winners, GLOBAL const int *bounds,
                          GLOBAL const float *closeness, GLOBAL float *shares,
                          LOCAL float *scratch) {
    vf total = vf_zero();
    for (int c = 0; c < args.classes; c++, bounds += 4) {
        vf_store_local(scratch + GANG * LANES,
                       vf_add(votes_of(winners, bounds[0], bounds[1], closeness, args.pitch),
                              votes_of(winners, bounds[2], bounds[3], closeness, args.pitch)));
        group_barrier();
        if (GANG == 0) {
            vf sum = vf_zero();
            for (int gang = 0; gang < GANGS; gang++)
                sum = vf_add(sum, vf_load_local(scratch + gang * LANES));
            const int voters = most(bounds[1] - bounds[0] + bounds[3] - bounds[2], 1);
            const vf votes = vf_madd(sum, vf_splat(1.F / (float)voters), vf_splat(args.prior));
            vf_store(shares + c * args.pitch, votes);
            total = vf_add(total, votes);
        }
        group_barrier();
    }
    for (int c = 0; GANG == 0 && c < args.classes; c++)
        vf_store(shares + c * args.pitch, vf_div(vf_load(shares + c * args.pitch), total));
}

KERNEL(vote) {
    winners += group * args.rows;
    bounds += group / args.maps_a_fold * args.classes * 4;
    shares += group * args.classes * args.pitch;
    for (int node = 0; node < args.pitch; node += LANES)
        label_nodes(args, winners, bounds, closeness + node, shares + node, scratch);
    group_barrier();

    vf score = vf_zero();
    for (int c = 0; c < args.classes; c++, bounds += 4) {
        const vf weight = vf_splat(1.F / (float)most(bounds[3] - bounds[0], 1));
        DEALT (v, ceiling(bounds[2] - bounds[1], LANES)) {
            const int row = bounds[1] + v * LANES;
            const vi won = vi_load_first(winners + row, bounds[2] - row);
            const vf right = vf_gather((GLOBAL const float *)shares + c * args.pitch, won);
            score = vf_madd(vf_keep_first(right, bounds[2] - row), weight, score);
        }
    }
    const float total = group_sum(score, scratch);
    if (GANG == 0)
        store_once(scores + group, total / (float)args.classes);
}
