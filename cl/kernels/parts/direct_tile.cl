/* One register tile of a direct convolution: 2 rows, some columns and some vectors of channels. */
#ifndef TERCET_KERNELS_PARTS_DIRECT_TILE_CL
#define TERCET_KERNELS_PARTS_DIRECT_TILE_CL

#include "kernels/parts/finish.cl"

#define DIRECT_MOST_COLUMNS 10
#define DIRECT_MOST_VECTORS 2
#define DIRECT_MOST_TAPS 3

typedef vf TileSums[2][DIRECT_MOST_COLUMNS][DIRECT_MOST_VECTORS];

FUNCTION void add_taps(TileSums sums, Convolution conv, GLOBAL const float *pixels,
                       GLOBAL const float *filter, const TileShape shape) {
    const ptrdiff_t tap_step = conv.channels * conv.pitch;
    const ptrdiff_t row_step = conv.stride * conv.in.row;
    const ptrdiff_t column_step = conv.stride * conv.in.pixel;
    vf weights[DIRECT_MOST_TAPS][DIRECT_MOST_VECTORS];
    UNROLLED (tap, shape.taps)
        UNROLLED (v, shape.vectors)
            weights[tap][v] = vf_load(filter + tap * tap_step + v * LANES);
    UNROLLED (source, shape.columns + shape.taps - 1)
        UNROLLED (row, 2) {
            const vf pixel = vf_splat(pixels[row * row_step + source * column_step]);
            UNROLLED (tap, shape.taps)
                if (source >= tap && source - tap < shape.columns)
                    UNROLLED (v, shape.vectors)
                        sums[row][source - tap][v] =
                            vf_madd(pixel, weights[tap][v], sums[row][source - tap][v]);
        }
}

FUNCTION void direct_tile(Convolution conv, Operands operands, int image, int y, int x, int channel,
                          const TileShape shape) {
    if (shape.inputs) {
        conv.channels = conv.in.pixel = shape.inputs;
        conv.size = 3;
    }
    if (shape.taps > 1)
        conv.stride = 1;
    TileSums sums;
    UNROLLED (row, 2)
        UNROLLED (column, shape.columns)
            UNROLLED (v, shape.vectors)
                sums[row][column][v] = vf_zero();

    GLOBAL const float *line =
        operands.input +
        map_at(conv.in, image, y * conv.stride - conv.padding, x * conv.stride - conv.padding);
    GLOBAL const float *filter = operands.weights + channel;
    for (int tap_y = 0; tap_y < conv.size; tap_y++, line += conv.in.row) {
        for (int tap_x = 0; tap_x < conv.size; tap_x += shape.taps) {
            GLOBAL const float *pixels = line + tap_x * conv.in.pixel;
            for (int input = 0; input < conv.channels; input++, filter += conv.pitch) {
                add_taps(sums, conv, pixels + input, filter, shape);
            }
            filter += (shape.taps - 1) * conv.channels * conv.pitch;
        }
    }

    UNROLLED (v, shape.vectors) {
        const vf bias = vf_load(filter + v * LANES);
        UNROLLED (pair, shape.columns / 2) {
            const vf window[4] = {sums[0][2 * pair][v], sums[0][2 * pair + 1][v],
                                  sums[1][2 * pair][v], sums[1][2 * pair + 1][v]};
            finish_window(conv, operands, image, y, x + 2 * pair, channel + v * LANES, window,
                          bias);
        }
    }
}

#endif
