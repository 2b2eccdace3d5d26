#include "kernels/screen_verdict.h"

#include "kernels/parts/ranking.cl"

#define AHEAD 8          /* columns that are loaded before any is used */
#define AT_ONCE 2        /* rows in doubt, that share a pass over the nodes */
#define SETTLED (-3e38F) /* in place of a row's limit */

FUNCTION void add_squares(vf sums[AT_ONCE], GLOBAL const float *const rows[AT_ONCE],
                          const int row_count, GLOBAL const float *nodes, int column,
                          const int count) {
    vf weights[2 * AHEAD];
    UNROLLED (i, count)
        weights[i] = vf_load(nodes + (column + i) * LANES);
    UNROLLED (i, count)
        UNROLLED (r, row_count) {
            const vf offset = vf_sub(vf_splat((rows[r] + column)[i]), weights[i]);
            sums[r] = vf_madd(offset, offset, sums[r]);
        }
}

/* Offers a vector of nodes to the rankings of some rows. */
FUNCTION void measure(Ranking rankings[AT_ONCE], screen_verdict_args args,
                      GLOBAL const float *const rows[AT_ONCE], const int row_count,
                      GLOBAL const float *woven, int vector) {
    GLOBAL const float *nodes = woven + vector * ceiling(args.columns, 4) * 4 * LANES;
    vf sums[AT_ONCE];
    UNROLLED (r, row_count)
        sums[r] = vf_zero();
    int column = 0;
    for (; column + 2 * AHEAD <= args.columns; column += 2 * AHEAD)
        add_squares(sums, rows, row_count, nodes, column, 2 * AHEAD);
    for (; column + AHEAD <= args.columns; column += AHEAD)
        add_squares(sums, rows, row_count, nodes, column, AHEAD);
    for (; column < args.columns; column++)
        add_squares(sums, rows, row_count, nodes, column, 1);
    const vi numbers = vi_count_from(vector * LANES);
    const vm exists = vi_less(numbers, vi_splat(args.nodes));
    UNROLLED (r, row_count)
        rankings[r] =
            ranking_offer(rankings[r], vf_select(exists, sums[r], vf_infinity()), numbers, false);
}

FUNCTION void recheck(screen_verdict_args args, const int doubts[AT_ONCE],
                      LOCAL const float *limits, int top, GLOBAL const float *data,
                      GLOBAL const float *woven, GLOBAL const float *part_scores,
                      GLOBAL int *winners, LOCAL float *scratch) {
    Ranking rankings[AT_ONCE];
    GLOBAL const float *rows[AT_ONCE];
    UNROLLED (r, AT_ONCE) {
        rankings[r] = ranking_start();
        rows[r] = data + (top + doubts[r]) * args.data_pitch;
    }
    DEALT (vector, ceiling(args.nodes, LANES)) {
        GLOBAL const float *scores =
            part_scores + vector * LANES / args.part_nodes * args.rows + top;
        bool is_beaten = true;
        UNROLLED (r, AT_ONCE)
            is_beaten &= scores[doubts[r]] > limits[doubts[r]];
        if (!is_beaten)
            measure(rankings, args, rows, AT_ONCE, woven, vector);
    }
    UNROLLED (r, AT_ONCE) {
        const int winner = ranking_overall_winner(rankings[r], scratch);
        if (GANG == 0)
            store_once(winners + top + doubts[r], winner);
    }
}

/* `rows` if there is none. Most rows are settled, so they are passed eight at a time. */
FUNCTION int next_in_doubt(LOCAL const float *limits, int row, int rows) {
    for (; row + 8 <= rows; row += 8) {
        bool all_settled = true;
        UNROLLED (i, 8)
            all_settled &= limits[row + i] == SETTLED;
        if (!all_settled)
            break;
    }
    while (row < rows && limits[row] == SETTLED)
        row++;
    return row;
}

KERNEL(screen_verdict) {
    const int top = group * args.span;
    const int count = least(args.span, args.rows - top);
    const int padded = ceiling(args.span, LANES) * LANES;
    LOCAL float *limits = scratch;
    LOCAL float *favourites = scratch + padded;
    LOCAL float *seconds = scratch + 2 * padded;
    scratch += 3 * padded;
    DEALT (vector, ceiling(count, LANES)) {
        const int left = count - vector * LANES;
        Ranking ranking = ranking_start();
        UNROLL_FOR_LATENCY for (int part = 0; part < args.parts; part++) {
            const int at = part * args.rows + top + vector * LANES;
            ranking = ranking_offer_stored(ranking, part_scores + at, part_winners + at, left);
            ranking.second = vf_min(ranking.second, vf_load_first(part_second_scores + at, left));
        }
        vf_store_local(favourites + vector * LANES, vf_from_int(ranking.winner));
        vf_store_local(seconds + vector * LANES, ranking.second);
    }
    group_barrier();

    for (int row = GANG; row < count + GANG; row += GANGS) { /* every gang reduces as often */
        Ranking rankings[AT_ONCE];
        GLOBAL const float *rows[AT_ONCE];
        rankings[0] = ranking_start();
        rows[0] = data + (top + least(row, count - 1)) * args.data_pitch;
        const float own = squares[top + least(row, count - 1)];
        if (row < count)
            measure(rankings, args, rows, 1, woven, (int)favourites[row] / LANES);
        const Winner winner = ranking_winner_of_lanes(rankings[0], scratch + 2 * GANGS);
        const float limit =
            0.5F * (winner.score - own) + args.error * (winner.score + own) + 1e-30F;
        if (row < count) {
            store_once(winners + top + row, (int)winner.node);
            store_once(limits + row, limit < seconds[row] ? SETTLED : limit);
        }
    }
    group_barrier();

    for (int next = next_in_doubt(limits, 0, count); next < count;) {
        int doubts[AT_ONCE];
        UNROLLED (r, AT_ONCE) {
            doubts[r] = next < count || r == 0 ? next : doubts[0];
            next = next_in_doubt(limits, next + 1, count);
        }
        recheck(args, doubts, limits, top, data, woven, part_scores, winners, scratch);
    }
}
