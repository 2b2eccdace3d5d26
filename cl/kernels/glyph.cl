#include "kernels/glyph.h"

#define BEYOND 3e38F

typedef struct {
    GLOBAL const float *pixels;
    int width, height;
    float threshold, sign;          /* ink is where sign * pixel < sign * threshold */
    float left, top, right, bottom; /* the ink's first and last pixels */
} Glyph;

FUNCTION vf negated(vf x) {
    return vf_sub(vf_zero(), x);
}

FUNCTION vf if_before(int end, int first, vf chosen, vf other) {
    return vf_select(vi_less(vi_count_from(first), vi_splat(end)), chosen, other);
}

/* 1 for ink, and 0 for paper. */
FUNCTION vf ink_of(Glyph glyph, vf pixels) {
    return vf_select(
        vf_less(vf_mul(pixels, vf_splat(glyph.sign)), vf_splat(glyph.sign * glyph.threshold)),
        vf_splat(1.F), vf_zero());
}

FUNCTION vf ink_at(Glyph glyph, int x, int y) {
    const vf pixels = vf_load_first(glyph.pixels + y * glyph.width + x, glyph.width - x);
    return if_before(glyph.width, x, ink_of(glyph, pixels), vf_zero());
}

FUNCTION Glyph binarise(Glyph glyph, LOCAL float *exchange) {
    const int count = glyph.width * glyph.height;
    vf darkest = vf_splat(BEYOND);
    vf brightest = vf_splat(-BEYOND);
    UNROLL_FOR_LATENCY for (int i = 0; i < count; i += LANES) {
        const vf pixels = vf_load_first(glyph.pixels + i, count - i);
        darkest = if_before(count, i, vf_min(darkest, pixels), darkest);
        brightest = if_before(count, i, vf_max(brightest, pixels), brightest);
    }
    const float low = vf_least(darkest, exchange);
    glyph.threshold = (low - vf_least(negated(brightest), exchange)) * 0.5F;
    glyph.sign = 1.F;
    vf dark = vf_zero();
    for (int x = 0; x < glyph.width; x += LANES)
        dark = vf_add(dark, vf_add(ink_at(glyph, x, 0), ink_at(glyph, x, glyph.height - 1)));
    glyph.sign = vf_sum(dark, exchange) > (float)glyph.width ? -1.F : 1.F;
    return glyph;
}

FUNCTION Glyph crop(Glyph glyph, LOCAL float *exchange) {
    vf edges[4]; /* the least x, y, -x and -y of the ink */
    UNROLLED (i, 4)
        edges[i] = vf_splat(BEYOND);
    for (int y = 0; y < glyph.height; y++)
        for (int x = 0; x < glyph.width; x += LANES) {
            const vm is_ink = vf_less(vf_zero(), ink_at(glyph, x, y));
            UNROLLED (i, 4) {
                const vf place = i % 2 ? vf_splat((float)y) : vf_from_int(vi_count_from(x));
                edges[i] =
                    vf_select(is_ink, vf_min(edges[i], i < 2 ? place : negated(place)), edges[i]);
            }
        }
    glyph.left = vf_least(edges[0], exchange);
    glyph.top = vf_least(edges[1], exchange);
    glyph.right = -vf_least(edges[2], exchange);
    glyph.bottom = -vf_least(edges[3], exchange);
    if (glyph.left > glyph.right) /* a blank page */
        glyph.left = glyph.top = glyph.right = glyph.bottom = 0.F;
    return glyph;
}

/* How much of the pixel at `at` lies in the box from `start`. */
FUNCTION vf overlap(vf at, vf start, float box) {
    const vf end = vf_min(vf_add(at, vf_splat(1.F)), vf_add(start, vf_splat(box)));
    return vf_max(vf_sub(end, vf_max(at, start)), vf_zero());
}

/* The ink in boxes that start at `xs` and `y`. */
FUNCTION vf box_sums(Glyph glyph, vf xs, float y, float box) {
    const vf first = vf_max(vf_from_int(vi_round(vf_sub(xs, vf_splat(0.5F)))), vf_zero());
    const vf last = vf_splat((float)(glyph.width - 1));
    vf sums = vf_zero();
    for (int row = most((int)y, 0); row < glyph.height && (float)row < y + box; row++) {
        vf line = vf_zero();
        for (int i = 0; i < (int)box + 2; i++) {
            const vf x = vf_add(first, vf_splat((float)i));
            const vf pixels =
                vf_gather(glyph.pixels + row * glyph.width, vi_round(vf_min(x, last)));
            const vf ink = vf_select(vf_less(last, x), vf_zero(), ink_of(glyph, pixels));
            line = vf_madd(ink, overlap(x, xs, box), line);
        }
        sums = vf_madd(line, overlap(vf_splat((float)row), vf_splat(y), box), sums);
    }
    return sums;
}

KERNEL(glyph) {
    for (int first = group * GANGS; first < args.pictures; first += groups * GANGS) {
        const int picture = least(first + GANG, args.pictures - 1); /* every gang reduces */
        Glyph glyph;
        glyph.pixels = pixels + frames[3 * picture];
        glyph.width = frames[3 * picture + 1];
        glyph.height = frames[3 * picture + 2];
        glyph.threshold = glyph.sign = glyph.left = glyph.top = glyph.right = glyph.bottom = 0.F;
        glyph = crop(binarise(glyph, scratch), scratch);

        const float span =
            (float)most((int)(glyph.right - glyph.left), (int)(glyph.bottom - glyph.top)) + 1.F;
        const float cell = span / (float)args.side;
        const float left = (glyph.left + glyph.right + 1.F - span - cell) * 0.5F;
        const float top = (glyph.top + glyph.bottom + 1.F - span - cell) * 0.5F;
        for (int y = 0; y < args.side && first + GANG < args.pictures; y++)
            for (int x = 0; x < args.side; x += LANES) {
                const vf xs =
                    vf_madd(vf_from_int(vi_count_from(x)), vf_splat(cell), vf_splat(left));
                const vf sums = box_sums(glyph, xs, top + (float)y * cell, 2.F * cell);
                vf_store_first(vectors + (picture * args.side + y) * args.side + x,
                               vf_mul(sums, vf_splat(0.25F / (cell * cell))), args.side - x);
            }
    }
}
