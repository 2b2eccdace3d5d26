#include "kernels/nearest_merge.h"
#include "kernels/parts/ranking.cl"

FUNCTION Ranking offer_stored(Ranking ranking, GLOBAL const float *scores, GLOBAL const int *nodes,
                              int count) {
    return ranking_offer(ranking, vf_load_first(scores, count),
                         vi_from_bits(vf_load_first((GLOBAL const float *)nodes, count)), true);
}

KERNEL(nearest_merge) {
    SPREAD (vector, ceiling(args.rows, LANES)) {
        const int row = vector * LANES;
        const int count = args.rows - row;
        Ranking ranking = ranking_start();
        UNROLL_FOR_LATENCY for (int part = 0; part < args.parts; part++) {
            const int at = part * args.rows + row;
            ranking = offer_stored(ranking, part_scores + at, part_winners + at, count);
            if (args.wanted & WANTS_SECOND)
                ranking =
                    offer_stored(ranking, part_second_scores + at, part_runners_up + at, count);
        }
        ranking_store(ranking, args.wanted, args.sign, row, count, winners, scores, runners_up,
                      second_scores);
    }
}
