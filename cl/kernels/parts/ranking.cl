#include "kernels/parts/ranking.h"

/* The two least scores that each lane has been offered, by compare and select. Offers come in the
 * order of their nodes, so a tie stays with the lowest. */
typedef struct {
    vf best, second;
    vi winner, runner_up;
} Ranking;

FUNCTION vf vf_infinity(void) {
    return vf_from_bits(vi_splat(0x7f800000));
}

FUNCTION Ranking ranking_start(void) {
    Ranking ranking;
    ranking.best = ranking.second = vf_infinity();
    ranking.winner = ranking.runner_up = vi_splat(0);
    return ranking;
}

FUNCTION Ranking ranking_offer(Ranking ranking, vf score, vi node, const bool keeps_second) {
    const vm wins = vf_less(score, ranking.best);
    if (keeps_second) {
        const vm places = vf_less(score, ranking.second);
        ranking.runner_up = vi_select(places, node, ranking.runner_up);
        ranking.runner_up = vi_select(wins, ranking.winner, ranking.runner_up);
        ranking.second = vf_min(vf_max(ranking.best, score), ranking.second);
    }
    ranking.winner = vi_select(wins, node, ranking.winner);
    ranking.best = vf_min(score, ranking.best);
    return ranking;
}

FUNCTION Ranking ranking_offer_stored(Ranking ranking, GLOBAL const float *scores,
                                      GLOBAL const int *nodes, int count) {
    return ranking_offer(ranking, vf_load_first(scores, count),
                         vi_from_bits(vf_load_first((GLOBAL const float *)nodes, count)), true);
}

/* Leaves the nth of this gang's `count` rankings in scratch, four vectors each. */
FUNCTION void ranking_leave(Ranking ranking, LOCAL float *scratch, int nth, int count,
                            const bool keeps_second) {
    LOCAL float *own = scratch + (GANG * count + nth) * 4 * LANES;
    vf_store_local(own, ranking.best);
    vf_store_local(own + LANES, vf_from_bits(ranking.winner));
    if (keeps_second) {
        vf_store_local(own + 2 * LANES, ranking.second);
        vf_store_local(own + 3 * LANES, vf_from_bits(ranking.runner_up));
    }
}

/* After a barrier, the nth rankings of all gangs as one. */
FUNCTION Ranking ranking_join(LOCAL const float *scratch, int nth, int count,
                              const bool keeps_second) {
    Ranking ranking = ranking_start();
    for (int gang = 0; gang < GANGS; gang++)
        UNROLLED (place, 1 + keeps_second) {
            LOCAL const float *left = scratch + ((gang * count + nth) * 4 + 2 * place) * LANES;
            ranking = ranking_offer(ranking, vf_load_local(left),
                                    vi_from_bits(vf_load_local(left + LANES)), keeps_second);
        }
    return ranking;
}

/* Where lanes are nodes, and floats hold their numbers. */
typedef struct {
    float score, node;
} Winner;

FUNCTION Winner ranking_winner_of_lanes(Ranking ranking, LOCAL float *exchange) {
    Winner winner;
    winner.score = vf_least(ranking.best, exchange);
    winner.node = vf_least(vf_select(vf_less(vf_splat(winner.score), ranking.best), vf_infinity(),
                                     vf_from_int(ranking.winner)),
                           exchange);
    return winner;
}

/* Of all lanes and all gangs. */
FUNCTION int ranking_overall_winner(Ranking ranking, LOCAL float *scratch) {
    Winner winner = ranking_winner_of_lanes(ranking, scratch + 2 * GANGS);
    group_barrier();
    store_once(scratch + 2 * GANG, winner.score);
    store_once(scratch + 2 * GANG + 1, winner.node);
    group_barrier();
    UNROLL_FOR_LATENCY for (int gang = 0; gang < GANGS; gang++) {
        const Winner other = {scratch[2 * gang], scratch[2 * gang + 1]};
        if (other.score < winner.score || (other.score == winner.score && other.node < winner.node))
            winner = other;
    }
    return (int)winner.node;
}

/* Writes the first `count` lanes of those outputs that `wanted` names. */
FUNCTION void ranking_store(Ranking ranking, int wanted, float sign, int at, int count,
                            GLOBAL int *winners, GLOBAL float *scores, GLOBAL int *runners_up,
                            GLOBAL float *second_scores) {
    if (wanted & WANTS_WINNERS)
        vi_store_first(winners + at, ranking.winner, count);
    if (wanted & WANTS_SCORES)
        vf_store_first(scores + at, vf_mul(ranking.best, vf_splat(sign)), count);
    if (wanted & WANTS_RUNNERS_UP)
        vi_store_first(runners_up + at, ranking.runner_up, count);
    if (wanted & WANTS_SECOND_SCORES)
        vf_store_first(second_scores + at, vf_mul(ranking.second, vf_splat(sign)), count);
}
