/* A narrow convolution by its definition, through the tile primitive. */
#ifndef TERCET_KERNELS_PARTS_NARROW_WINDOWS_CL
#define TERCET_KERNELS_PARTS_NARROW_WINDOWS_CL

#include "kernels/parts/narrow_finish.cl"

#define NARROW_MOST_WINDOWS 4
#define NARROW_MOST_VECTORS 4

typedef Window NarrowSums[NARROW_MOST_WINDOWS][NARROW_MOST_VECTORS];
typedef GLOBAL const int *NarrowRows[NARROW_MOST_WINDOWS][2];

FUNCTION void add_words(NarrowSums sums, NarrowRows rows, ptrdiff_t word, ptrdiff_t across,
                        GLOBAL const int *filter, int pitch, const NarrowShape shape) {
    WindowWeights weights[NARROW_MOST_VECTORS];
    UNROLLED (v, shape.vectors)
        weights[v] = window_load_weights(filter + word * pitch + v * LANES, pitch);
    UNROLLED (w, shape.windows) {
        const WindowPixels pixels = window_load_pixels(rows[w][0] + word, rows[w][1] + word, across,
                                                       shape.form == NARROW_WHOLE);
        UNROLLED (v, shape.vectors)
            sums[w][v] = window_add(sums[w][v], pixels, weights[v], shape.format);
    }
}

FUNCTION void add_run(NarrowSums sums, Narrow conv, GLOBAL const int *input,
                      GLOBAL const int *filter, const Spot spots[], int run,
                      const NarrowShape shape) {
    NarrowRows rows;
    UNROLLED (w, shape.windows)
        UNROLLED (row, 2)
            rows[w][row] = input + map_at(conv.in, spots[w].image,
                                          (spots[w].y + row) * conv.stride - conv.padding +
                                              run * conv.run_rows,
                                          spots[w].x * conv.stride - conv.padding);
    const ptrdiff_t across = conv.stride * conv.in.pixel;
    if (shape.form == NARROW_GREY) {
        UNROLLED (step, ceiling(3, DOT_WORDS))
            add_words(sums, rows, step * DOT_WORDS, across, filter, conv.pitch, shape);
        return;
    }
    for (ptrdiff_t word = 0; word < conv.run_words; word += DOT_WORDS)
        add_words(sums, rows, word, across, filter, conv.pitch, shape);
}

/* Windows first..end-1, for a block of channels. The whole group calls it together. A gang with too
 * few windows repeats one, and stores nothing for it. */
FUNCTION void narrow_windows(Narrow conv, GLOBAL const int *input, GLOBAL const int *weights,
                             GLOBAL int *output, int first, int end, int channel,
                             const NarrowShape shape) {
    if (shape.form == NARROW_GREY) {
        conv.run_rows = shape.format;
        conv.runs = ceiling(3, shape.format);
        conv.stride = conv.in.pixel = conv.pools = 1;
        conv.in.row_mask = -1;
    } else if (shape.form == NARROW_SINGLE) {
        conv.height = conv.width = conv.runs = 1;
        conv.pools = 0;
    }
    const Windows windows = windows_of(conv);
    GLOBAL const int *biases = weights + conv.runs * conv.run_words * conv.pitch + channel;
    Spot next = spot_at(windows, first);
    for (int round = first; round < end; round += GANGS * shape.windows) {
        const int own = round + GANG * shape.windows;
        if (GANGS > 1) /* a lone gang goes on from where it was */
            next = spot_at(windows, least(own, end - 1));
        Spot spots[NARROW_MOST_WINDOWS];
        NarrowSums sums;
        UNROLLED (w, shape.windows) {
            spots[w] = shape.form == NARROW_SINGLE ? spot_at(windows, 0) : next;
            if (own + w + 1 < end)
                next = spot_after(windows, next);
            UNROLLED (v, shape.vectors)
                sums[w][v] = window_zero();
        }
        for (int run = 0; run < conv.runs; run++)
            add_run(sums, conv, input, weights + run * conv.run_words * conv.pitch + channel, spots,
                    run, shape);

        UNROLLED (v, shape.vectors) {
            const vi bias = vi_load(biases + v * LANES);
            const vf scale = vf_from_bits(vi_load(biases + conv.pitch + v * LANES));
            UNROLLED (w, shape.windows) {
                if (conv.pools) {
                    const vi largest = window_largest(sums[w][v], shape.format);
                    if (own + w < end)
                        finish_pooled(conv, output, spots[w], channel + v * LANES, largest, bias,
                                      scale, shape.format);
                } else {
                    vi places[4];
                    window_unpack(places, sums[w][v]);
                    if (own + w < end)
                        finish_unpooled(conv, output, spots[w], channel + v * LANES, places, bias,
                                        scale, shape.format);
                }
            }
        }
    }
}

#endif
