/* The dialect's narrow integers at each SIMD level. */
#ifndef TERCET_SIMD_INTEGERS_H
#define TERCET_SIMD_INTEGERS_H

#ifdef X86
#define vi_max X86(max_epi32)
#ifdef __AVX512VNNI__
#define vi_dot_bytes _mm512_dpbusd_epi32

/* The intrinsic casts its sum, and GCC 12 then keeps each sum in two registers. */
FUNCTION vi vi_dot_pairs(vi sum, vi a, vi b) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}
#else
#define vi_dot_pairs(sum, a, b) vi_add(sum, X86(madd_epi16)(a, b))

/* Not by maddubs, whose sum of two products saturates. */
FUNCTION vi vi_dot_bytes(vi sum, vi a, vi b) {
    sum = vi_dot_pairs(sum, vi_and(a, vi_splat(0x00ff00ff)),
                       X86(srai_epi16)(X86(slli_epi16)(b, 8), 8));
    return vi_dot_pairs(sum, X86(srli_epi16)(a, 8), X86(srai_epi16)(b, 8));
}
#endif

#else
#define vi_max(a, b) vreinterpretq_u32_s32(vmaxq_s32(as_signed(a), as_signed(b)))

FUNCTION vi vi_dot_pairs(vi sum, vi a, vi b) {
    const int32x4_t low =
        vmlal_s16(as_signed(sum), vmovn_s32(as_signed(a)), vmovn_s32(as_signed(b)));
    return vreinterpretq_u32_s32(
        vmlal_s16(low, vshrn_n_s32(as_signed(a), 16), vshrn_n_s32(as_signed(b), 16)));
}

/* By element, so that the pair is not widened to a vector and narrowed again. */
#define vi_dot_pair dot_pair_by_element
FUNCTION vi dot_pair_by_element(vi sum, int pair, vi b) {
    const int16x4_t halves = vcreate_s16((uint32_t)pair);
    const int32x4_t low = vmlal_lane_s16(as_signed(sum), vmovn_s32(as_signed(b)), halves, 0);
    return vreinterpretq_u32_s32(vmlal_lane_s16(low, vshrn_n_s32(as_signed(b), 16), halves, 1));
}

#ifdef __ARM_FEATURE_DOTPROD
/* Here the first operand's bytes are signed too. */
#define vi_dot_bytes(sum, a, b)                                                                    \
    vreinterpretq_u32_s32(                                                                         \
        vdotq_s32(as_signed(sum), vreinterpretq_s8_u32(a), vreinterpretq_s8_u32(b)))
#else
/* One such product fits 16 bits. */
FUNCTION vi vi_dot_bytes(vi sum, vi a, vi b) {
    const uint16x8_t left = vreinterpretq_u16_u32(a);
    const int16x8_t right = vreinterpretq_s16_u32(b);
    const int16x8_t even = vmulq_s16(vreinterpretq_s16_u16(vandq_u16(left, vdupq_n_u16(0xff))),
                                     vshrq_n_s16(vshlq_n_s16(right, 8), 8));
    const int16x8_t odd =
        vmulq_s16(vreinterpretq_s16_u16(vshrq_n_u16(left, 8)), vshrq_n_s16(right, 8));
    return vreinterpretq_u32_s32(vpadalq_s16(vpadalq_s16(as_signed(sum), even), odd));
}
#endif
#endif

#if LANES == 16
#define vi_store_bytes(to, x) _mm_storeu_si128((void *)(to), _mm512_cvtepi32_epi8(x))
#define vi_store_shorts(to, x) _mm256_storeu_si256((void *)(to), _mm512_cvtepi32_epi16(x))
#elif LANES == 8
FUNCTION __m128i low_shorts(vi x, int mask) {
    x = vi_and(x, vi_splat(mask));
    return _mm_packus_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
}

FUNCTION void vi_store_bytes(int *to, vi x) {
    const __m128i shorts = low_shorts(x, 0xff);
    _mm_storel_epi64((void *)to, _mm_packus_epi16(shorts, shorts));
}

#define vi_store_shorts(to, x) _mm_storeu_si128((void *)(to), low_shorts(x, 0xffff))
#else
#define NARROWING_STORE(name, Narrow)                                                              \
    FUNCTION void name(int *to, vi x) {                                                            \
        typedef int32_t Words __attribute__((vector_size(sizeof x)));                              \
        typedef Narrow Narrowed __attribute__((vector_size(LANES * sizeof(Narrow))));              \
        const Narrowed narrowed = __builtin_convertvector((Words)x, Narrowed);                     \
        memcpy(to, &narrowed, sizeof narrowed);                                                    \
    }
NARROWING_STORE(vi_store_bytes, int8_t)
NARROWING_STORE(vi_store_shorts, int16_t)
#endif

#endif
