/* The tile primitive, for words of four bytes or two half floats, and what goes with it.
 *
 * It adds DOT_WORDS words of depth to a window: the sums of 2 x 2 pixels for a vector of channels,
 * as 32-bit integers or as the bits of floats. Its fragments are opaque. All gangs of a group call
 * it together and with the same weights, since tensor cores serve four gangs at once. */
#ifndef TERCET_DIALECT_NARROW_H
#define TERCET_DIALECT_NARROW_H

#include "dialect/formats.h"

#ifndef vi_dot_pair
#define vi_dot_pair(sum, pair, b) vi_dot_pairs(sum, vi_splat(pair), b)
#endif

/* The half float in the high 16 bits. */
FUNCTION vf vf_from_half(vi word) {
    const vi magnitude = vi_and(vi_shift_right(word, 3), vi_splat(0x0fffe000));
    const vi sign = vi_shift_left(vi_shift_right(word, 31), 31);
    return vf_mul(vf_from_bits(vi_xor(magnitude, sign)), vf_splat(5.19229686e33F));
}

FUNCTION vi larger_sum(vi a, vi b, const int format) {
    return format == FORMAT_BYTE ? vi_max(a, b)
                                 : vi_from_bits(vf_max(vf_from_bits(a), vf_from_bits(b)));
}

FUNCTION vi largest_of_four(const vi sums[4], const int format) {
    return larger_sum(larger_sum(sums[0], sums[1], format), larger_sum(sums[2], sums[3], format),
                      format);
}

#if defined(NVIDIA_ARCHITECTURE) && NVIDIA_ARCHITECTURE >= 8 && BUNCH > 1
#include "dialect/tensor_cores.h"
#else
#define DOT_WORDS 1

/* The nearest half float, in the low 16 bits, for |x| <= 65504. Scaling down by 2^112 gives a float
 * the exponent of a half. */
FUNCTION vi vi_half_of(vf x) {
    const vi bits = vi_from_bits(vf_mul(vf_abs(x), vf_splat(1.92592994e-34F)));
    const vi is_odd = vi_and(vi_shift_right(bits, 13), vi_splat(1));
    const vi rounded = vi_shift_right(vi_add(vi_add(bits, vi_splat(0xfff)), is_odd), 13);
    return vi_add(rounded, vi_and(vi_shift_right(vi_from_bits(x), 16), vi_splat(0x8000)));
}

typedef struct {
    vi places[4];
} Window;
typedef Window WindowPixels;
typedef vi WindowWeights;

FUNCTION Window window_zero(void) {
    const Window window = {{vi_splat(0), vi_splat(0), vi_splat(0), vi_splat(0)}};
    return window;
}

FUNCTION WindowWeights window_load_weights(GLOBAL const int *from, int pitch) {
    return vi_load(from);
}

FUNCTION WindowPixels window_load_pixels(GLOBAL const int *upper, GLOBAL const int *lower,
                                         ptrdiff_t across, const bool is_aligned) {
    const WindowPixels pixels = {
        {vi_splat(upper[0]), vi_splat(upper[across]), vi_splat(lower[0]), vi_splat(lower[across])}};
    return pixels;
}

FUNCTION vi dot_halves(vi sum, vi a, vi b) {
    const vf low = vf_madd(vf_from_half(vi_shift_left(a, 16)), vf_from_half(vi_shift_left(b, 16)),
                           vf_from_bits(sum));
    return vi_from_bits(vf_madd(vf_from_half(a), vf_from_half(b), low));
}

FUNCTION Window window_add(Window sums, WindowPixels pixels, WindowWeights weights,
                           const int format) {
    UNROLLED (place, 4)
        sums.places[place] = format == FORMAT_BYTE
                                 ? vi_dot_bytes(sums.places[place], pixels.places[place], weights)
                                 : dot_halves(sums.places[place], pixels.places[place], weights);
    return sums;
}

FUNCTION void window_unpack(vi places[4], Window sums) {
    UNROLLED (place, 4)
        places[place] = sums.places[place];
}

FUNCTION vi window_largest(Window sums, const int format) {
    return largest_of_four(sums.places, format);
}
#endif

#endif
