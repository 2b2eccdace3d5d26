#include "kernels/firings.h"

#define MOST_RUN 9
#define ROWS_AHEAD 8

/* Leaves 1 in each byte whose window fires, for the run of windows that starts at `pixels`. */
FUNCTION void fire(vi fired[MOST_RUN], GLOBAL const int *pixels, int side,
                   LOCAL const ByteRange *ranges, int start, const firings_variant variant) {
    UNROLLED (w, variant.run)
        fired[w] = vi_splat(four_times(start));
    for (int row = 0; row < WINDOW_SIDE; row++) {
        UNROLLED (column, WINDOW_SIDE) {
            const ByteRange range = ranges[row * WINDOW_SIDE + column];
            GLOBAL const int *first = pixels + (row * side + column) * LANES;
            UNROLLED (w, variant.run)
                fired[w] = vi_add_outside(fired[w], vi_load(first + w * LANES), range);
        }
    }
    UNROLLED (w, variant.run)
        fired[w] = vi_and(vi_shift_right(fired[w], 7), vi_splat(four_times(1)));
}

/* Adds up the counts of all gangs, for the first `bytes` of a word. */
FUNCTION void store_counts(GLOBAL int *to, const vi counts[4], int bytes, LOCAL float *scratch) {
    UNROLLED (byte, 4)
        vf_store_local(scratch + (GANG * 4 + byte) * LANES, vf_from_bits(counts[byte]));
    group_barrier();
    DEALT (byte, bytes) {
        vi total = vi_splat(0);
        for (int gang = 0; gang < GANGS; gang++)
            total = vi_add(total, vi_from_bits(vf_load_local(scratch + (gang * 4 + byte) * LANES)));
        vi_store_first(to + byte * LANES, total, LANES);
    }
}

KERNEL(firings) {
    const int bundle = group / args.detectors;
    const int detector = group % args.detectors;
    const int windows = args.side - WINDOW_SIDE + 1;
    const int runs = ceiling(windows, variant.run);
    patches += bundle * args.side * args.side * LANES;
    detectors += detector * DETECTOR_WORDS;

    LOCAL ByteRange *ranges = (LOCAL ByteRange *)scratch;
    DEALT (tap, WINDOW_TAPS) {
        const int word = detectors[tap];
        store_once(ranges + tap, byte_range(word & 255, word >> 8 & 255, (word >> 16) - 128));
    }
    group_barrier();

    vi counts[4];
    UNROLLED (byte, 4)
        counts[byte] = vi_splat(0);
    for (int item = GANG; item < windows * runs;) {
        vi hits = vi_splat(0); /* in bytes, which are emptied before they overflow */
        for (int turn = 0; turn < 255 / variant.run && item < windows * runs;
             turn++, item += GANGS) {
            /* A row's last run steps back to fit, and passes over the windows that it repeats. */
            const int y = item / runs;
            const int first = item % runs * variant.run;
            const int x = least(first, windows - variant.run);
            UNROLLED (w, variant.run)
                prefetch_line(patches + ((y + ROWS_AHEAD) * args.side + x + w) * LANES);
            vi fired[MOST_RUN];
            fire(fired, patches + (y * args.side + x) * LANES, args.side, ranges,
                 detectors[WINDOW_TAPS], variant);
            UNROLLED (w, variant.run)
                if (x + w >= first)
                    hits = vi_add(hits, fired[w]);
            if (args.keeps_places)
                UNROLLED (w, variant.run)
                    if (x + w >= first)
                        vi_store_first(output + ((group * windows + y) * windows + x + w) * LANES,
                                       fired[w], LANES);
        }
        UNROLLED (byte, 4) {
            counts[byte] = vi_add(counts[byte], vi_and(hits, vi_splat(255)));
            hits = vi_shift_right(hits, 8);
        }
    }
    /* Called either way: POCL mistranslates a barrier inside a branch. */
    store_counts(output + detector * args.pitch + bundle * 4 * LANES, counts,
                 args.keeps_places ? 0 : 4, scratch + FIRINGS_RANGE_FLOATS);
}
