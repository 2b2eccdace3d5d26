#include "kernels/parts/ranking.h"

/* The two least scores that each lane has been offered, by compare and select. Offers come in the
 * order of their nodes, so a tie stays with the lowest. */
typedef struct {
    vf best, second;
    vi winner, runner_up;
} Ranking;

FUNCTION Ranking ranking_start(void) {
    Ranking ranking;
    ranking.best = ranking.second = vf_from_bits(vi_splat(0x7f800000)); /* infinity */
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
