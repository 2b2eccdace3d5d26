/* AVX-512 F, BW, DQ and VL. What SIMDe 0.7.4 lacks is native. */
#ifndef TERCET_SIMD_AVX512_H
#define TERCET_SIMD_AVX512_H

#include <simde/x86/avx512.h>

#define LANES 16
#define TARGET ON_CPU_32
#define X86(name) simde_mm512_##name

typedef simde__m512 vf;
typedef simde__m512i vi;
typedef simde__mmask16 vm;

#define vf_madd simde_mm512_fmadd_ps
#define vf_stream _mm512_stream_ps
#define vf_less(a, b) simde_mm512_cmp_ps_mask(a, b, SIMDE_CMP_LT_OQ)
#define vf_equal(a, b) simde_mm512_cmp_ps_mask(a, b, SIMDE_CMP_EQ_OQ)
#define vf_select(mask, chosen, other) simde_mm512_mask_mov_ps(other, mask, chosen)
#define vm_all(mask, exchange) ((mask) == 0xffff)
#define vf_from_int _mm512_cvtepi32_ps
#define vf_from_bits simde_mm512_castsi512_ps
#define vf_gather(from, index) _mm512_i32gather_ps(index, from, sizeof(float))
#define vi_from_bits simde_mm512_castps_si512
#define vi_mul simde_mm512_mullo_epi32
#define vi_and simde_mm512_and_si512
#define vi_xor simde_mm512_xor_si512
#define vi_less(a, b) simde_mm512_cmpgt_epi32_mask(b, a)

FUNCTION vm first_lanes(int count) {
    return (vm)(count >= LANES ? ~0U : (1U << (count > 0 ? count : 0)) - 1);
}

#define vf_load_first(from, count) _mm512_maskz_loadu_ps(first_lanes(count), from)
#define vf_store_first(to, x, count) _mm512_mask_storeu_ps(to, first_lanes(count), x)

FUNCTION vf swap_fourths(vf x, int distance) {
    return distance == 4 ? _mm512_shuffle_f32x4(x, x, 0xb1) : _mm512_shuffle_f32x4(x, x, 0x4e);
}

FUNCTION vf load_fourths(const float *from, ptrdiff_t step) {
    vf all = simde_mm512_castps128_ps512(simde_mm_loadu_ps(from));
    all = simde_mm512_insertf32x4(all, simde_mm_loadu_ps(from + step), 1);
    all = simde_mm512_insertf32x4(all, simde_mm_loadu_ps(from + 2 * step), 2);
    return simde_mm512_insertf32x4(all, simde_mm_loadu_ps(from + 3 * step), 3);
}

#include "simd/x86.h"

#endif
