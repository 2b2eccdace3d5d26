#include "kernels/narrow_lines.h"
#include "kernels/parts/narrow_windows.cl"

/* Rows top..bottom-1 of an image's windows, as far as it has them. */
FUNCTION void compute_rows(Narrow conv, GLOBAL const int *input, GLOBAL const int *weights,
                           GLOBAL int *output, int image, int top, int bottom,
                           const NarrowShape shape) {
    const Windows windows = windows_of(conv);
    const int first = (image * windows.down + most(top, 0)) * windows.across;
    const int end = (image * windows.down + least(bottom, windows.down)) * windows.across;
    for (int channel = 0; channel < conv.pitch && first < end; channel += shape.vectors * LANES)
        narrow_windows(conv, input, weights, output, first, end, channel, shape);
}

KERNEL(narrow_lines) {
    GLOBAL int *ring = rings + group * args.ring_words;
    const int share = ceiling(args.images, groups);
    const int line_words = args.first.width / 2 * args.first.out.pixel;
    Narrow producer = args.first;
    producer.pools = 1;
    producer.encoding.format = FORMAT_BYTE;

    for (int image = group * share; image < least((group + 1) * share, args.images); image++) {
        int made = -args.second.padding;
        for (int top = 0; top < args.second.height; top += NARROW_BAND_ROWS) {
            const int needed = top + NARROW_BAND_ROWS + 2 - args.second.padding;
            compute_rows(producer, input, first_weights, ring, image, made, needed, variant);
            for (; made < needed; made++)
                if (args.second.padding && (made < 0 || made >= producer.height / 2))
                    DEALT (vector, ceiling(line_words, LANES))
                        vi_store_first(ring + map_at(producer.out, 0, made, 0) + vector * LANES,
                                       vi_splat(args.blank), line_words - vector * LANES);
            group_barrier();
            compute_rows(args.second, ring, second_weights, output, image, top / 2,
                         (top + NARROW_BAND_ROWS) / 2, variant);
            group_barrier();
        }
    }
}
