/* The byte primitive for targets that have no byte arithmetic: four bytes in each 32-bit lane, with
 * no carry from one to the next.
 *
 * Bytes lie on a circle, where either the interval or the rest is an arc from p to q of at most
 * half a turn. x is on it if x - p has its top bit clear and x - q has it set. That bit is x's own,
 * p's, and the borrow from the low seven bits; one multiply-add gives the last two together. This
 * makes three multiply-adds and three logical operations, which a GPU runs side by side. */
#ifndef TERCET_DIALECT_BYTES_IN_WORDS_H
#define TERCET_DIALECT_BYTES_IN_WORDS_H

typedef struct {
    int factor, addend;
} ByteBound;

typedef struct __attribute__((aligned(16))) {
    ByteBound p, q;
    int flip; /* all ones if the arc is the interval itself */
    int weight;
} ByteRange;

FUNCTION ByteBound byte_bound(int bound) {
    const int low_bits = bound & 127;
    const ByteBound result = {bound & 128 ? 1 : -1,
                              four_times(bound & 128 ? 128 - low_bits : 127 + low_bits)};
    return result;
}

FUNCTION ByteRange byte_range(int low, int high, int weight) {
    const bool is_short = high - low < 128;
    const ByteRange range = {byte_bound(is_short ? low : high + 1),
                             byte_bound(is_short ? high + 1 : low), is_short ? -1 : 0, weight};
    return range;
}

/* Each byte's top bit is that of x - bound. */
FUNCTION vi byte_signs(vi x, ByteBound bound) {
    const vi low_bits = vi_and(x, vi_splat(0x7f7f7f7f));
    return vi_xor(x, vi_add(vi_mul(low_bits, vi_splat(bound.factor)), vi_splat(bound.addend)));
}

FUNCTION vi vi_add_outside(vi sums, vi x, ByteRange range) {
    const vi on_arc = vi_and(vi_xor(byte_signs(x, range.p), vi_splat(-1)), byte_signs(x, range.q));
    const vi outside = vi_and(vi_xor(on_arc, vi_splat(range.flip)), vi_splat(four_times(128)));
    return vi_add(sums, vi_mul(vi_shift_right(outside, 7), vi_splat(range.weight)));
}

#endif
