#include "kernels/nearest_merge.h"
#include "kernels/parts/ranking.cl"

KERNEL(nearest_merge) {
    SPREAD (vector, ceiling(args.rows, LANES)) {
        const int row = vector * LANES;
        const int count = args.rows - row;
        Ranking ranking = ranking_start();
        UNROLL_FOR_LATENCY for (int part = 0; part < args.parts; part++) {
            const int at = part * args.rows + row;
            ranking = ranking_offer_stored(ranking, part_scores + at, part_winners + at, count);
            if (args.wanted & WANTS_SECOND)
                ranking = ranking_offer_stored(ranking, part_second_scores + at,
                                               part_runners_up + at, count);
        }
        ranking_store(ranking, args.wanted, args.sign, row, count, winners, scores, runners_up,
                      second_scores);
    }
}
