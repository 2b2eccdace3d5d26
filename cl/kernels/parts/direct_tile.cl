/* One register tile of a direct convolution: 2 rows, some columns and some vectors of channels. */
#ifndef TERCET_KERNELS_PARTS_DIRECT_TILE_CL
#define TERCET_KERNELS_PARTS_DIRECT_TILE_CL

#include "kernels/parts/finish.cl"

#define DIRECT_MOST_COLUMNS 10
#define DIRECT_MOST_VECTORS 3
#define DIRECT_MOST_TAPS 3

/* `taps` neighbours in a filter row are applied together, so that a pixel is loaded once for all of
 * them. More than one needs a stride of 1. */
FUNCTION void direct_tile(Convolution conv, Operands operands, int image, int y, int x, int channel,
                          const int columns, const int vectors, const int taps) {
    vf sums[2][DIRECT_MOST_COLUMNS][DIRECT_MOST_VECTORS];
    UNROLLED (row, 2)
        UNROLLED (column, columns)
            UNROLLED (v, vectors)
                sums[row][column][v] = vf_zero();

    const ptrdiff_t tap_step = conv.channels * conv.pitch;
    const ptrdiff_t row_step = conv.stride * conv.in.row;
    const ptrdiff_t column_step = conv.stride * conv.in.pixel;
    GLOBAL const float *corner =
        operands.input +
        map_at(conv.in, image, y * conv.stride - conv.padding, x * conv.stride - conv.padding);
    GLOBAL const float *filter = operands.weights + channel;

    for (int tap_y = 0; tap_y < conv.size; tap_y++) {
        for (int tap_x = 0; tap_x < conv.size; tap_x += taps, filter += (taps - 1) * tap_step) {
            GLOBAL const float *pixels = corner + tap_y * conv.in.row + tap_x * conv.in.pixel;
            for (int input = 0; input < conv.channels; input++, pixels++, filter += conv.pitch) {
                vf weights[DIRECT_MOST_TAPS][DIRECT_MOST_VECTORS];
                UNROLLED (tap, taps)
                    UNROLLED (v, vectors)
                        weights[tap][v] = vf_load(filter + tap * tap_step + v * LANES);
                UNROLLED (source, columns + taps - 1)
                    UNROLLED (row, 2) {
                        const vf pixel = vf_splat(pixels[row * row_step + source * column_step]);
                        UNROLLED (tap, taps)
                            if (source >= tap && source - tap < columns)
                                UNROLLED (v, vectors)
                                    sums[row][source - tap][v] =
                                        vf_madd(pixel, weights[tap][v], sums[row][source - tap][v]);
                    }
            }
        }
    }

    UNROLLED (v, vectors) {
        const vf bias = vf_load(filter + v * LANES);
        UNROLLED (pair, columns / 2) {
            const vf window[4] = {sums[0][2 * pair][v], sums[0][2 * pair + 1][v],
                                  sums[1][2 * pair][v], sums[1][2 * pair + 1][v]};
            finish_window(conv, operands, image, y, x + 2 * pair, channel + v * LANES, window,
                          bias);
        }
    }
}

#endif
