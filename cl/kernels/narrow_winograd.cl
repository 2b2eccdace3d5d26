#include "kernels/narrow_winograd.h"
#include "kernels/parts/narrow_finish.cl"

#define POSITIONS 16
#define MOST_WINDOWS 10
#define MOST_VECTORS 2

#define load_staged(from) vi_from_bits(vf_load_local((LOCAL const float *)(from)))
#define store_staged(to, x) vf_store_local((LOCAL float *)(to), vf_from_bits(x))

/* B' d, in place. Both halves of a word are added at once. */
FUNCTION void transform_pairs(vi d[4]) {
    const vi d1 = d[1];
    d[0] = vi_sub(d[0], d[2]);
    d[1] = vi_add(d1, d[2]);
    d[2] = vi_sub(d[2], d1);
    d[3] = vi_sub(d1, d[3]);
}

/* A negative low half has borrowed one from the high half. */
FUNCTION vi repay_borrow(vi pair) {
    return vi_xor(vi_add(pair, vi_splat(0x8000)), vi_splat(0x8000));
}

FUNCTION void stage_window(Narrow conv, GLOBAL const int *input, Spot spot, int words,
                           LOCAL int *staged, ptrdiff_t position_step, bool takes_odd) {
    vi rows[4][4];
    UNROLLED (y, 4) {
        GLOBAL const int *pixels =
            input + map_at(conv.in, spot.image, spot.y + y - conv.padding, spot.x - conv.padding);
        UNROLLED (x, 4) {
            const vi bytes = vi_from_bits(
                vf_load_first((GLOBAL const float *)pixels + x * conv.in.pixel, words));
            rows[y][x] = vi_and(takes_odd ? vi_shift_right(bytes, 8) : bytes, vi_splat(0x00ff00ff));
        }
        transform_pairs(rows[y]);
    }
    UNROLLED (x, 4) {
        vi column[4] = {rows[0][x], rows[1][x], rows[2][x], rows[3][x]};
        transform_pairs(column);
        UNROLLED (y, 4)
            store_staged(staged + (4 * x + y) * position_step, repay_borrow(column[y]));
    }
}

FUNCTION void multiply_position(Narrow conv, LOCAL const int *staged, GLOBAL const int *filter,
                                LOCAL int *products, const NarrowShape shape) {
    vi sums[MOST_WINDOWS][MOST_VECTORS];
    UNROLLED (w, shape.windows)
        UNROLLED (v, shape.vectors)
            sums[w][v] = vi_splat(0);
    for (int part = 0; part < 2 * ceiling(conv.in.pixel, LANES);
         part++, staged += shape.windows * LANES) {
        const int lanes = least(LANES, conv.in.pixel - part / 2 * LANES);
        UNROLL_TWICE for (int lane = 0; lane < lanes; lane++, filter += conv.pitch)
            UNROLLED (w, shape.windows) UNROLLED (v, shape.vectors) sums[w][v] = vi_dot_pairs(
                sums[w][v], vi_splat(staged[w * LANES + lane]), vi_load(filter + v * LANES));
    }
    UNROLLED (w, shape.windows)
        UNROLLED (v, shape.vectors)
            store_staged(products + (w * shape.vectors + v) * LANES, sums[w][v]);
}

/* A' p A */
FUNCTION void transform_products(vi sums[4], LOCAL const int *products, const int step) {
    vi rows[2][4];
    UNROLLED (x, 4) {
        LOCAL const int *column = products + 4 * x * step;
        const vi second = load_staged(column + step);
        const vi third = load_staged(column + 2 * step);
        rows[0][x] = vi_add(load_staged(column), vi_add(second, third));
        rows[1][x] = vi_sub(vi_sub(second, third), load_staged(column + 3 * step));
    }
    UNROLLED (y, 2) {
        sums[2 * y] = vi_add(rows[y][0], vi_add(rows[y][1], rows[y][2]));
        sums[2 * y + 1] = vi_sub(vi_sub(rows[y][1], rows[y][2]), rows[y][3]);
    }
}

KERNEL(narrow_winograd) {
    const Narrow conv = args.conv;
    const int first = group * variant.windows;
    const int count = least(variant.windows, args.windows - first);
    const int product_step = variant.windows * variant.vectors * LANES;
    const int filter_step = 2 * conv.in.pixel * conv.pitch;
    LOCAL int *staged = (LOCAL int *)scratch;
    LOCAL int *products = staged + POSITIONS * args.position_step;
    Spot spots[MOST_WINDOWS];
    spots[0] = spot_at(windows_of(conv), first);
    for (int w = 1; w < variant.windows; w++)
        spots[w] = w < count ? spot_after(windows_of(conv), spots[w - 1]) : spots[0];

    for (int word = 0; word < conv.in.pixel; word += LANES)
        DEALT (w, variant.windows) {
            LOCAL int *even = staged + 2 * word * variant.windows + w * LANES;
            for (int parity = 0; parity < 2; parity++) {
                LOCAL int *place = even + parity * LANES * variant.windows;
                if (conv.in.pixel - word >= LANES)
                    stage_window(conv, input + word, spots[w], LANES, place, args.position_step,
                                 parity);
                else
                    stage_window(conv, input + word, spots[w], conv.in.pixel - word, place,
                                 args.position_step, parity);
            }
        }

    for (int channel = 0; channel < conv.pitch; channel += variant.vectors * LANES) {
        group_barrier();
        DEALT (position, POSITIONS)
            multiply_position(conv, staged + position * args.position_step,
                              weights + position * filter_step + channel,
                              products + position * product_step, variant);
        group_barrier();
        UNROLLED (v, variant.vectors) {
            GLOBAL const int *biases = weights + POSITIONS * filter_step + channel + v * LANES;
            DEALT (w, count) {
                vi sums[4];
                transform_products(sums, products + (w * variant.vectors + v) * LANES,
                                   product_step);
                const vi bias = vi_load(biases);
                const vf scale = vf_from_bits(vi_load(biases + conv.pitch));
                if (conv.pools)
                    finish_pooled(conv, output, spots[w], channel + v * LANES,
                                  largest_of_four(sums, FORMAT_BYTE), bias, scale, FORMAT_BYTE);
                else
                    finish_unpooled(conv, output, spots[w], channel + v * LANES, sums, bias, scale,
                                    FORMAT_BYTE);
            }
        }
    }
}
