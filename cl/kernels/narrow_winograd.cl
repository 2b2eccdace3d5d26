#include "kernels/narrow_winograd.h"
#include "kernels/parts/narrow_finish.cl"

#define MOST_SPAN 6
#define MOST_WINDOWS 10
#define MOST_VECTORS 2
#define INVERSE_OF_9 0x38e38e39 /* modulo 2^32 */

#define load_staged(from) vi_from_bits(vf_load_local((LOCAL const float *)(from)))
#define store_staged(to, x) vf_store_local((LOCAL float *)(to), vf_from_bits(x))

/* B' d, in place. Both halves of a word are added at once. */
FUNCTION void transform_pairs(vi d[MOST_SPAN], const int side) {
    if (side == 2) {
        const vi d1 = d[1];
        d[0] = vi_sub(d[0], d[2]);
        d[1] = vi_add(d1, d[2]);
        d[2] = vi_sub(d[2], d1);
        d[3] = vi_sub(d1, d[3]);
        return;
    }
    const vi even = vi_sub(d[4], d[2]);
    const vi odd = vi_sub(d[3], d[1]);
    const vi far_even = vi_sub(d[4], vi_shift_left(d[2], 2));
    const vi far_odd = vi_sub(d[3], vi_shift_left(d[1], 2));
    d[0] = vi_add(vi_shift_left(vi_sub(d[0], d[2]), 2), even);
    d[5] = vi_sub(vi_sub(d[5], d[3]), vi_shift_left(odd, 2));
    d[1] = vi_add(far_even, far_odd);
    d[2] = vi_sub(far_even, far_odd);
    d[3] = vi_add(even, vi_add(odd, odd));
    d[4] = vi_sub(even, vi_add(odd, odd));
}

/* A negative low half has borrowed one from the high half. */
FUNCTION vi repay_borrow(vi pair) {
    return vi_xor(vi_add(pair, vi_splat(0x8000)), vi_splat(0x8000));
}

FUNCTION void stage_tile(Narrow conv, GLOBAL const int *input, Spot spot, int words,
                         LOCAL int *staged, ptrdiff_t position_step, bool takes_odd,
                         const int side) {
    const int span = side + 2;
    vi rows[MOST_SPAN][MOST_SPAN];
    UNROLLED (y, span) {
        GLOBAL const int *pixels =
            input + map_at(conv.in, spot.image, spot.y + y - conv.padding, spot.x - conv.padding);
        UNROLLED (x, span) {
            const vi bytes = vi_from_bits(
                vf_load_first((GLOBAL const float *)pixels + x * conv.in.pixel, words));
            rows[y][x] = vi_and(takes_odd ? vi_shift_right(bytes, 8) : bytes, vi_splat(0x00ff00ff));
        }
        transform_pairs(rows[y], side);
    }
    UNROLLED (x, span) {
        vi column[MOST_SPAN];
        UNROLLED (y, span)
            column[y] = rows[y][x];
        transform_pairs(column, side);
        UNROLLED (y, span)
            store_staged(staged + (span * x + y) * position_step, repay_borrow(column[y]));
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
        UNROLL_TWICE for (int lane = 0; lane < lanes; lane++, filter += conv.pitch) {
            UNROLLED (w, shape.windows)
                UNROLLED (v, shape.vectors)
                    sums[w][v] = vi_dot_pair(sums[w][v], staged[w * LANES + lane],
                                             vi_load(filter + v * LANES));
        }
    }
    UNROLLED (w, shape.windows)
        UNROLLED (v, shape.vectors)
            store_staged(products + (w * shape.vectors + v) * LANES, sums[w][v]);
}

/* A' p, in place. The last of six gets the factor of 4 that 16 bits of its weight had no room for.
 */
FUNCTION void transform_sums(vi p[MOST_SPAN], const int side) {
    const vi plus = vi_add(p[1], p[2]);
    const vi minus = vi_sub(p[1], p[2]);
    if (side == 2) {
        p[0] = vi_add(p[0], plus);
        p[1] = vi_sub(minus, p[3]);
        return;
    }
    const vi far_plus = vi_add(p[3], p[4]);
    const vi far_minus = vi_shift_left(vi_sub(p[3], p[4]), 1);
    p[0] = vi_add(vi_add(p[0], plus), far_plus);
    p[1] = vi_add(minus, far_minus);
    p[2] = vi_add(plus, vi_shift_left(far_plus, 2));
    p[3] = vi_add(minus, vi_shift_left(vi_add(far_minus, p[5]), 2));
}

/* A' p A. Of a 4 x 4 tile, 576 times each sum has wrapped, and dividing by 9 unwraps it. */
FUNCTION void transform_products(vi sums[MOST_SPAN][MOST_SPAN], LOCAL const int *products,
                                 const int step, const int side) {
    const int span = side + 2;
    UNROLLED (x, span) {
        vi column[MOST_SPAN];
        UNROLLED (y, span)
            column[y] = load_staged(products + (span * x + y) * step);
        transform_sums(column, side);
        UNROLLED (y, side)
            sums[y][x] = column[y];
    }
    UNROLLED (y, side) {
        transform_sums(sums[y], side);
        UNROLLED (x, side)
            sums[y][x] = side == 2 ? sums[y][x] : vi_mul(sums[y][x], vi_splat(INVERSE_OF_9));
    }
}

/* From 64 times a sum to the sum plus NARROW_TILE_OFFSET, for want of a shift that keeps the sign.
 */
FUNCTION vi reduce_sum(vi sum, const int side) {
    return side == 2 ? sum : vi_shift_right(vi_xor(sum, vi_splat(-64 * NARROW_TILE_OFFSET)), 6);
}

FUNCTION void finish_tile(Narrow conv, GLOBAL int *output, Spot tile, int channel,
                          vi sums[MOST_SPAN][MOST_SPAN], GLOBAL const int *biases, const int side) {
    const vi bias = vi_load(biases);
    const vf scale = vf_from_bits(vi_load(biases + conv.pitch));
    UNROLLED (window, side * side / 4) {
        const int y = window & 2;
        const int x = window % 2 * 2;
        const Spot spot = {tile.image, tile.y + y, tile.x + x};
        vi places[4] = {sums[y][x], sums[y][x + 1], sums[y + 1][x], sums[y + 1][x + 1]};
        if (!conv.pools) {
            UNROLLED (place, 4)
                places[place] = reduce_sum(places[place], side);
            finish_unpooled(conv, output, spot, channel, places, bias, scale, FORMAT_BYTE);
        } else if (window == 0 || (spot.y < conv.height && spot.x < conv.width)) {
            finish_pooled(conv, output, spot, channel,
                          reduce_sum(largest_of_four(places, FORMAT_BYTE), side), bias, scale,
                          FORMAT_BYTE);
        }
    }
}

/* A group with too few tiles repeats its last. */
FUNCTION void place_tiles(Spot spots[MOST_WINDOWS], Narrow conv, int first, int count,
                          const NarrowShape shape) {
    const int side = NARROW_TILE_SIDE(shape);
    const Windows tiles = {ceiling(conv.width, side), ceiling(conv.height, side)};
    Spot next = spot_at(tiles, first);
    for (int w = 0; w < shape.windows; w++) {
        const Spot spot = {next.image, next.y * (side / 2), next.x * (side / 2)};
        spots[w] = spot;
        if (w + 1 < count)
            next = spot_after(tiles, next);
    }
}

KERNEL(narrow_winograd) {
    const Narrow conv = args.conv;
    const int side = NARROW_TILE_SIDE(variant);
    const int positions = (side + 2) * (side + 2);
    const int first = group * variant.windows;
    const int count = least(variant.windows, args.tiles - first);
    const int product_step = variant.windows * variant.vectors * LANES;
    const int filter_step = 2 * conv.in.pixel * conv.pitch;
    LOCAL int *staged = (LOCAL int *)scratch;
    LOCAL int *products = staged + positions * args.position_step;
    Spot spots[MOST_WINDOWS];
    place_tiles(spots, conv, first, count, variant);

    for (int word = 0; word < conv.in.pixel; word += LANES)
        DEALT (w, variant.windows) {
            LOCAL int *even = staged + 2 * word * variant.windows + w * LANES;
            for (int parity = 0; parity < 2; parity++) {
                LOCAL int *place = even + parity * LANES * variant.windows;
                if (conv.in.pixel - word >= LANES)
                    stage_tile(conv, input + word, spots[w], LANES, place, args.position_step,
                               parity, side);
                else
                    stage_tile(conv, input + word, spots[w], conv.in.pixel - word, place,
                               args.position_step, parity, side);
            }
        }

    for (int block = 0; block < conv.pitch; block += variant.vectors * LANES) {
        group_barrier();
        DEALT (position, positions)
            multiply_position(conv, staged + position * args.position_step,
                              weights + position * filter_step + block,
                              products + position * product_step, variant);
        group_barrier();
        DEALT (i, count * variant.vectors) {
            const int channel = block + i % variant.vectors * LANES;
            vi sums[MOST_SPAN][MOST_SPAN];
            transform_products(sums, products + i * LANES, product_step, side);
            finish_tile(conv, output, spots[i / variant.vectors], channel, sums,
                        weights + positions * filter_step + channel, side);
        }
    }
}
