/* The talk's filter as a C loop, made branch-free: a peer for bench/detect.py. */
#include "talk.h"

void talk_count(const unsigned char *patches, int count, const TalkSet *set, int *counts,
                int threads) {
#pragma omp parallel for num_threads(threads)
    for (long patch = 0; patch < count; patch++)
        for (int d = 0; d < TALK_DETECTORS; d++) {
            const unsigned char *pixels = patches + patch * TALK_SIDE * TALK_SIDE;
            int fired = 0;
            for (int y = 0; y < TALK_PLACES; y++)
                for (int x = 0; x < TALK_PLACES; x++) {
                    float sum = 0;
                    for (int tap = 0; tap < TALK_TAPS; tap++) {
                        const unsigned char pixel = pixels[(y + tap / 4) * TALK_SIDE + x + tap % 4];
                        sum += set->weights[d][tap] * (float)((pixel >= set->lows[d][tap]) &
                                                              (pixel <= set->highs[d][tap]));
                    }
                    fired += sum > set->thresholds[d];
                }
            counts[patch * TALK_DETECTORS + d] = fired;
        }
}
