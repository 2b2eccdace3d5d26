/* The talk's filter: float weights, byte bounds, and 60 x 60 places where Tercet has 61 x 61. */
#ifndef TERCET_BENCH_TALK_H
#define TERCET_BENCH_TALK_H

enum {
    TALK_DETECTORS = 8,
    TALK_TAPS = 16,
    TALK_SIDE = 64,
    TALK_PLACES = 60
};

typedef struct TalkSet {
    float weights[TALK_DETECTORS][TALK_TAPS], thresholds[TALK_DETECTORS];
    unsigned char lows[TALK_DETECTORS][TALK_TAPS], highs[TALK_DETECTORS][TALK_TAPS];
} TalkSet;

/* Writes [patch][detector] counts. */
void talk_count(const unsigned char *patches, int count, const TalkSet *set, int *counts,
                int threads);

#endif
