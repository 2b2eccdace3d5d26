/* The byte primitive on processors. With wrapping, x - low > high - low tests both bounds. */
#ifndef TERCET_SIMD_BYTES_H
#define TERCET_SIMD_BYTES_H

/* Before AVX-512, x86 compares only signed bytes, so both sides are moved by 128. */
#if defined(X86) && LANES < 16
#define BYTE_BIAS 128
#else
#define BYTE_BIAS 0
#endif

typedef struct ByteRange {
    int low, span, weight;
} ByteRange;

FUNCTION ByteRange byte_range(int low, int high, int weight) {
    return (ByteRange){four_times(low + BYTE_BIAS), four_times(high - low + BYTE_BIAS),
                       four_times(weight)};
}

FUNCTION vi vi_add_outside(vi sums, vi x, ByteRange range) {
    const vi low = vi_splat(range.low);
    const vi span = vi_splat(range.span);
    const vi weight = vi_splat(range.weight);
#if LANES == 16
    const simde__mmask64 outside = simde_mm512_cmpgt_epu8_mask(simde_mm512_sub_epi8(x, low), span);
    return simde_mm512_mask_add_epi8(sums, outside, sums, weight);
#elif defined(X86)
    const vi outside = X86(cmpgt_epi8)(X86(sub_epi8)(x, low), span);
    return X86(add_epi8)(sums, vi_and(outside, weight));
#else
#define as_bytes simde_vreinterpretq_u8_u32
    const simde_uint8x16_t outside =
        simde_vcgtq_u8(simde_vsubq_u8(as_bytes(x), as_bytes(low)), as_bytes(span));
    return simde_vreinterpretq_u32_u8(
        simde_vaddq_u8(as_bytes(sums), simde_vandq_u8(outside, as_bytes(weight))));
#endif
}

#endif
