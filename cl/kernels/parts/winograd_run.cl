/* A run of tiles of a Winograd convolution F(m x m, 3 x 3), for m = 2 or 4:
 *
 *     tile of outputs = A' [ sum over inputs of (G g G') .* (B' d B) ] A
 *
 * with Lavin and Gray's matrices. Each of the (m + 2)^2 positions in a transformed tile is a matrix
 * product of its own, tiles x inputs by inputs x outputs, and goes to one gang. Scratch holds the
 * transformed inputs as [position][vector of channels][tile][lane], and the products likewise. */
#ifndef TERCET_KERNELS_PARTS_WINOGRAD_RUN_CL
#define TERCET_KERNELS_PARTS_WINOGRAD_RUN_CL

#include "kernels/parts/finish.cl"
#include "kernels/parts/tile_product.cl"

#define WINOGRAD_MOST_SIDE 6

typedef struct {
    int image, y, x;
} Corner;

FUNCTION Corner tile_corner(Tiling tiling, int tile, const int m) {
    const int row = tile / tiling.across;
    const Corner corner = {row / tiling.down, row % tiling.down * m, tile % tiling.across * m};
    return corner;
}

/* B' d, in place. */
FUNCTION void transform_inputs(vf d[WINOGRAD_MOST_SIDE], const int m) {
    const vf d1 = d[1];
    const vf d2 = d[2];
    if (m == 2) {
        d[0] = vf_sub(d[0], d2);
        d[1] = vf_add(d1, d2);
        d[2] = vf_sub(d2, d1);
        d[3] = vf_sub(d1, d[3]);
        return;
    }
    const vf even_at_1 = vf_madd(vf_splat(-4.F), d2, d[4]);
    const vf odd_at_1 = vf_madd(vf_splat(-4.F), d1, d[3]);
    const vf even_at_2 = vf_sub(d[4], d2);
    const vf odd_at_2 = vf_sub(d[3], d1);
    d[0] = vf_madd(vf_splat(4.F), vf_sub(d[0], d2), even_at_2);
    d[5] = vf_madd(vf_splat(-4.F), odd_at_2, vf_sub(d[5], d[3]));
    d[1] = vf_add(even_at_1, odd_at_1);
    d[2] = vf_sub(even_at_1, odd_at_1);
    d[3] = vf_madd(vf_splat(2.F), odd_at_2, even_at_2);
    d[4] = vf_madd(vf_splat(-2.F), odd_at_2, even_at_2);
}

/* A' p, in place: the first m values are the outputs. */
FUNCTION void transform_products(vf p[WINOGRAD_MOST_SIDE], const int m) {
    const vf even_at_1 = vf_add(p[1], p[2]);
    const vf odd_at_1 = vf_sub(p[1], p[2]);
    if (m == 2) {
        p[0] = vf_add(p[0], even_at_1);
        p[1] = vf_sub(odd_at_1, p[3]);
        return;
    }
    const vf even_at_2 = vf_add(p[3], p[4]);
    const vf odd_at_2 = vf_sub(p[3], p[4]);
    p[0] = vf_add(vf_add(p[0], even_at_1), even_at_2);
    p[1] = vf_madd(vf_splat(2.F), odd_at_2, odd_at_1);
    p[2] = vf_madd(vf_splat(4.F), even_at_2, even_at_1);
    p[3] = vf_add(vf_madd(vf_splat(8.F), odd_at_2, odd_at_1), p[5]);
}

/* Transforms one vector of channels of one tile's inputs, into its place at every position. */
FUNCTION void stage_tile(Convolution conv, GLOBAL const float *input, Corner corner,
                         LOCAL float *staged, ptrdiff_t position_step, const int m) {
    vf rows[WINOGRAD_MOST_SIDE][WINOGRAD_MOST_SIDE];
    UNROLLED (y, m + 2) {
        GLOBAL const float *pixels =
            input +
            map_at(conv.in, corner.image, corner.y + y - conv.padding, corner.x - conv.padding);
        UNROLLED (x, m + 2)
            rows[y][x] = vf_load(pixels + x * (ptrdiff_t)conv.in.pixel);
        transform_inputs(rows[y], m);
    }
    UNROLLED (x, m + 2) {
        vf column[WINOGRAD_MOST_SIDE];
        UNROLLED (y, m + 2)
            column[y] = rows[y][x];
        transform_inputs(column, m);
        UNROLLED (y, m + 2) {
            vf_store_local(staged, column[y]);
            staged += position_step;
        }
    }
}

FUNCTION void multiply_bunch(Tile sums, LOCAL const float *staged, GLOBAL const float *filter,
                             ptrdiff_t pitch, const RunShape shape) {
    RightBunch weights;
    UNROLLED (b, BUNCH)
        UNROLLED (v, shape.vectors)
            weights[b][v] = vf_load(filter + b * pitch + v * LANES);
    tile_add_bunch(sums, staged, LANES, weights, shape.tiles, shape.vectors);
}

FUNCTION void multiply_position(Tile sums, LOCAL const float *staged, GLOBAL const float *filter,
                                Convolution conv, const RunShape shape) {
    const ptrdiff_t pitch = conv.pitch;
    tile_clear(sums, shape.tiles, shape.vectors);
    for (int left = conv.channels; left > 0; left -= LANES) {
        /* A short run waits on its weights, unless it asks for all of them at once. */
        if (shape.tiles <= 4 && left >= LANES) {
            UNROLLED (b, LANES / BUNCH)
                multiply_bunch(sums, staged + b * BUNCH, filter + b * BUNCH * pitch, pitch, shape);
        } else {
            UNROLL_TWICE for (int lane = 0; lane < least(left, LANES); lane += BUNCH) {
                multiply_bunch(sums, staged + lane, filter + lane * pitch, pitch, shape);
            }
        }
        staged += shape.tiles * LANES;
        filter += LANES * pitch;
    }
}

/* Turns one vector of channels of one tile's products into outputs. */
FUNCTION void finish_tile(Convolution conv, Operands operands, Corner corner, int channel, vf bias,
                          LOCAL const float *products, ptrdiff_t position_step, const int m) {
    vf rows[WINOGRAD_MOST_SIDE - 2][WINOGRAD_MOST_SIDE];
    UNROLLED (x, m + 2) {
        vf column[WINOGRAD_MOST_SIDE];
        UNROLLED (y, m + 2) {
            column[y] = vf_load_local(products);
            products += position_step;
        }
        transform_products(column, m);
        UNROLLED (y, m)
            rows[y][x] = column[y];
    }
    UNROLLED (down, m / 2) {
        vf *upper = rows[2 * down];
        vf *lower = rows[2 * down + 1];
        transform_products(upper, m);
        transform_products(lower, m);
        UNROLLED (across, m / 2) {
            const vf window[4] = {upper[2 * across], upper[2 * across + 1], lower[2 * across],
                                  lower[2 * across + 1]};
            finish_window(conv, operands, corner.image, corner.y + 2 * down, corner.x + 2 * across,
                          channel, window, bias);
        }
    }
}

/* Tiles first..first+count-1, for tiling.blocks blocks of output channels from `channel` on. The
 * whole group calls it together. Scratch is still being read when it returns. */
FUNCTION void winograd_run(Convolution conv, Operands operands, Tiling tiling, int first, int count,
                           int channel, LOCAL float *staged, const RunShape shape) {
    const int positions = (shape.m + 2) * (shape.m + 2);
    const int filter_step = ceiling(conv.channels, BUNCH) * BUNCH * conv.pitch;
    const int step = tiling.position_step;
    /* With one block, each position's products can take the place of its inputs. */
    LOCAL float *products = staged + (tiling.blocks > 1 ? positions * step : 0);

    DEALT (item, ceiling(conv.channels, LANES) * shape.tiles) {
        const int tile = first + least(item % shape.tiles, count - 1);
        stage_tile(conv, operands.input + item / shape.tiles * LANES,
                   tile_corner(tiling, tile, shape.m), staged + item * LANES, step, shape.m);
    }

    for (int block = 0; block < tiling.blocks; block++, channel += shape.vectors * LANES) {
        group_barrier();
        for (int round = 0; round < positions; round += GANGS) {
            const int position = round + GANG;
            Tile sums;
            if (position < positions)
                multiply_position(sums, staged + position * step,
                                  operands.weights + position * filter_step + channel, conv, shape);
            group_barrier(); /* the lanes of a gang need not be in step */
            if (position < positions)
                UNROLLED (v, shape.vectors)
                    UNROLLED (tile, shape.tiles)
                        vf_store_local(products + position * step +
                                           (v * shape.tiles + tile) * LANES,
                                       sums[tile][v]);
        }
        group_barrier();

        GLOBAL const float *biases = operands.weights + positions * filter_step;
        DEALT (item, shape.vectors * shape.tiles) {
            const int tile = item % shape.tiles;
            const int own_channel = channel + item / shape.tiles * LANES;
            if (tile < count)
                finish_tile(conv, operands, tile_corner(tiling, first + tile, shape.m), own_channel,
                            vf_load(biases + own_channel), products + item * LANES, step, shape.m);
        }
    }
}

#endif
