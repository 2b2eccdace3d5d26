/* The part of the kernel dialect that is written once, on top of a target header's primitives.
 * docs/dialect.md is the contract that kernels and target headers keep. */
#ifndef TERCET_DIALECT_DIALECT_H
#define TERCET_DIALECT_DIALECT_H

#include "dialect/signature.h"

#define LINE_FLOATS 16 /* in a line of a processor's cache */

/* Floats to add to a row of scratch, so that rows start on different banks or sets of the cache. */
#define SKEW (BUNCH > 1 ? BUNCH : LANES)

/* ---- Kernels ---- */

#define KERNEL_READS(type, name) GLOBAL const type *restrict name,
#define KERNEL_WRITES(type, name) GLOBAL type *restrict name,
#define KERNEL(name)                                                                               \
    FUNCTION void name##_body(name##_BUFFERS(KERNEL_READS, KERNEL_WRITES) const name##_args args,  \
                              const name##_variant variant, LOCAL float *restrict scratch,         \
                              const int group, const int groups)

/* ---- Loops ---- */

/* `count` is a constant of the variant, so that arrays indexed by `i` stay in registers. */
#define UNROLLED(i, count) UNROLL_FULLY for (int i = 0; i < (count); i++)

/* Deals 0..count-1 to the gangs of this group. Unrolling would cost a division by GANGS. */
#define DEALT(i, count) NEVER_UNROLL for (int i = GANG; i < (count); i += GANGS)

/* Shares 0..count-1 among all gangs of the launch, a run of neighbours to each group. */
#define SPREAD(i, count)                                                                           \
    for (int i = group * ceiling(count, groups) + GANG,                                            \
             i##_end = least(count, (group + 1) * ceiling(count, groups));                         \
         i < i##_end; i += GANGS)

/* ---- Scalars ---- */

FUNCTION int least(int a, int b) {
    return a < b ? a : b;
}

FUNCTION int most(int a, int b) {
    return a > b ? a : b;
}

FUNCTION int ceiling(int dividend, int divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* The low byte, in each byte of a word. */
FUNCTION int four_times(int byte) {
    return (int)((unsigned)(byte & 255) * 0x01010101U);
}

/* ---- Vectors ---- */

FUNCTION vf vf_zero(void) {
    return vf_splat(0.F);
}

FUNCTION vf vf_clamp(vf x, float low, float high) {
    return vf_min(vf_max(x, vf_splat(low)), vf_splat(high));
}

FUNCTION vf vf_abs(vf x) {
    return vf_from_bits(vi_and(vi_from_bits(x), vi_splat(0x7fffffff)));
}

#ifndef vm_all
#define vm_all(mask, exchange) (vf_least(vf_select(mask, vf_splat(1.F), vf_zero()), exchange) > 0)
#endif

#ifndef COPIES_IN_BACKGROUND
#define vf_copy(to, from) vf_store_local(to, vf_load(from))
#define vf_copy_first(to, from, count) vf_store_local(to, vf_load_first(from, count))
#define copies_wait() ((void)0)
#endif

/* Where a vector is one register, its load takes any address. */
FUNCTION vf vf_load_unaligned(GLOBAL const float *from) {
    return BUNCH == 1 ? vf_load(from) : vf_gather(from, vi_lane());
}

FUNCTION vi vi_load(GLOBAL const int *from) {
    return vi_from_bits(vf_load((GLOBAL const float *)from));
}

FUNCTION void vi_store_first(GLOBAL int *to, vi x, int count) {
    vf_store_first((GLOBAL float *)to, vf_from_bits(x), count);
}

/* first, first + 1, ... */
FUNCTION vi vi_count_from(int first) {
    return vi_add(vi_splat(first), vi_lane());
}

/* The same, but stopping at `last`. */
FUNCTION vi vi_count_up_to(int first, int last) {
    const vi counted = vi_count_from(first);
    return vi_select(vi_less(counted, vi_splat(last)), counted, vi_splat(last));
}

/* The nearest integer, halves to even, for |x| < 2^22: adding 1.5 * 2^23 leaves no fraction. */
FUNCTION vi vi_round(vf x) {
    const vf shifter = vf_splat(12582912.F);
    return vi_sub(vi_from_bits(vf_add(x, shifter)), vi_from_bits(shifter));
}

/* Within 3 ULP, after x is clamped to [-87, 88]. */
FUNCTION vf vf_exp(vf x) {
    x = vf_clamp(x, -87.F, 88.F);
    const vi power = vi_round(vf_mul(x, vf_splat(1.44269504F)));
    /* ln 2 in two parts, the first so short that its product is exact. */
    x = vf_madd(vf_from_int(power), vf_splat(-0.693359375F), x);
    x = vf_madd(vf_from_int(power), vf_splat(2.12194440e-4F), x);

    const float taylor[7] = {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F};
    vf sum = vf_splat(1.F / 5040);
    UNROLLED (term, 7)
        sum = vf_madd(sum, x, vf_splat(taylor[term]));
    return vf_mul(sum, vf_from_bits(vi_shift_left(vi_add(power, vi_splat(127)), 23)));
}

/* Within 6 ULP, for positive normal x. */
FUNCTION vf vf_log(vf x) {
    /* x = 2^power * m, with m in [sqrt(1/2), sqrt(2)); ln m = 2 atanh((m - 1) / (m + 1)). */
    const vi biased = vi_shift_right(vi_add(vi_from_bits(x), vi_splat(0x004afb0d)), 23);
    const vi power = vi_sub(biased, vi_splat(127));
    const vf m = vf_from_bits(vi_sub(vi_from_bits(x), vi_shift_left(power, 23)));
    const vf ratio = vf_div(vf_sub(m, vf_splat(1.F)), vf_add(m, vf_splat(1.F)));

    const float taylor[4] = {2.F / 7, 2.F / 5, 2.F / 3, 2.F};
    vf sum = vf_splat(2.F / 9);
    UNROLLED (term, 4)
        sum = vf_madd(sum, vf_mul(ratio, ratio), vf_splat(taylor[term]));
    return vf_madd(vf_from_int(power), vf_splat(0.693147181F), vf_mul(sum, ratio));
}

/* Within 2^-21 absolutely. */
FUNCTION vf vf_tanh(vf x) {
    const vf grown = vf_exp(vf_clamp(vf_add(x, x), -40.F, 40.F));
    return vf_div(vf_sub(grown, vf_splat(1.F)), vf_add(grown, vf_splat(1.F)));
}

/* Counter-based random numbers in [0, 1), on a grid of 2^24: a hash of key and counter. */
FUNCTION vf vf_random(int key, vi counter) {
    vi x = vi_xor(vi_mul(counter, vi_splat(0x2c1b3c6d)), vi_splat(key));
    x = vi_mul(vi_xor(x, vi_shift_right(x, 16)), vi_splat(0x21f0aaad));
    x = vi_mul(vi_xor(x, vi_shift_right(x, 15)), vi_splat(0x735a2d97));
    x = vi_xor(x, vi_shift_right(x, 15));
    return vf_mul(vf_from_int(vi_shift_right(x, 8)), vf_splat(1.F / 16777216));
}

#endif
