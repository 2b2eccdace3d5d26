#include "kernels/draw.h"
#include "kernels/parts/map.cl"

/* The two samples on either side of a position along one axis, and how far it is between them. */
typedef struct {
    vi near, far; /* as offsets */
    vf fraction;
} Between;

FUNCTION Between locate(GLOBAL const float *factors, vf x, int y, int extent, int step) {
    const vf wanted =
        vf_madd(vf_splat(factors[0]), x, vf_splat(factors[1] * (float)y + factors[2]));
    const vf position = vf_clamp(wanted, 0.F, (float)(extent - 1));
    /* Rounding may put an exact sample on either side, which gives the same value. */
    const vi near = vi_round(vf_sub(position, vf_splat(0.5F)));
    const vi far = vi_select(vi_less(near, vi_splat(extent - 1)), vi_add(near, vi_splat(1)), near);
    const Between between = {vi_mul(near, vi_splat(step)), vi_mul(far, vi_splat(step)),
                             vf_sub(position, vf_from_int(near))};
    return between;
}

FUNCTION vf blend(vf near, vf far, vf fraction) {
    return vf_madd(fraction, vf_sub(far, near), near);
}

FUNCTION vf read_row(GLOBAL const float *example, vi row, Between across) {
    return blend(vf_gather(example, vi_add(row, across.near)),
                 vf_gather(example, vi_add(row, across.far)), across.fraction);
}

/* The values from `first` on in row y. Lanes past the row's end still read inside the example. */
FUNCTION vf warp(draw_args args, GLOBAL const float *example, GLOBAL const Slot *slot, int y,
                 int first) {
    const vi within = vi_count_from(first % args.channels);
    const vf pixels =
        vf_mul(vf_add(vf_from_int(within), vf_splat(0.5F)), vf_splat(1.F / (float)args.channels));
    const vi further = vi_round(vf_sub(pixels, vf_splat(0.5F)));
    const vi channel = vi_sub(within, vi_mul(further, vi_splat(args.channels)));
    const vf x = vf_from_int(vi_add(further, vi_splat(first / args.channels)));

    const Between across = locate(slot->to_x, x, y, args.width, args.channels);
    const Between down = locate(slot->to_y, x, y, args.strips.height, args.strips.width);
    const vf value = blend(read_row(example, vi_add(down.near, channel), across),
                           read_row(example, vi_add(down.far, channel), across), down.fraction);

    const vi colour = vi_and(channel, vi_splat(SLOT_COLOURS - 1));
    vf result = value;
    UNROLLED (c, SLOT_COLOURS)
        result = vf_select(vi_less(colour, vi_splat(c)), result,
                           vf_madd(value, vf_splat(slot->gains[c]), vf_splat(slot->offsets[c])));
    return result;
}

KERNEL(draw) {
    const int row_floats = args.strips.width;
    SPREAD (item, args.strips.count) {
        const Strip strip = strip_at(args.strips, item);
        GLOBAL const Slot *slot = slots + strip.image;
        GLOBAL const float *example =
            examples + (size_t)slot->example * (size_t)(args.strips.height * row_floats);
        GLOBAL float *row = output + map_at(args.out, strip.image, strip.y, 0);
        for (int first = strip.left; first < strip.right; first += LANES) {
            const int lanes = row_floats - first;
            vf_store_first(row + first,
                           args.warps
                               ? warp(args, example, slot, strip.y, first)
                               : vf_load_first(example + strip.y * row_floats + first, lanes),
                           lanes);
        }
    }
}
