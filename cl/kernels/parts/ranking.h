/* The outputs of a search, of which a launch writes any. */
#ifndef TERCET_KERNELS_PARTS_RANKING_H
#define TERCET_KERNELS_PARTS_RANKING_H

#define WANTS_WINNERS 1
#define WANTS_SCORES 2
#define WANTS_RUNNERS_UP 4
#define WANTS_SECOND_SCORES 8
#define WANTS_SECOND (WANTS_RUNNERS_UP | WANTS_SECOND_SCORES)

#define OVERALL_WINNER_FLOATS 10 /* of scratch, for each gang */

#define RANKING_BUFFERS(WRITES)                                                                    \
    WRITES(int, winners) WRITES(float, scores) WRITES(int, runners_up) WRITES(float, second_scores)

#endif
