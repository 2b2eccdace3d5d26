/* AVX2 with FMA. */
#ifndef TERCET_SIMD_AVX2_H
#define TERCET_SIMD_AVX2_H

#include <simde/x86/avx2.h>
#include <simde/x86/fma.h>

#define LANES 8
#define TARGET ON_CPU_16
#define X86(name) simde_mm256_##name

typedef simde__m256 vf;
typedef simde__m256i vi;
typedef simde__m256 vm;

#define vf_madd simde_mm256_fmadd_ps
#define vf_stream simde_mm256_stream_ps
#define vf_less(a, b) simde_mm256_cmp_ps(a, b, SIMDE_CMP_LT_OQ)
#define vf_equal(a, b) simde_mm256_cmp_ps(a, b, SIMDE_CMP_EQ_OQ)
#define vf_select(mask, chosen, other) simde_mm256_blendv_ps(other, chosen, mask)
#define vm_all(mask, exchange) (simde_mm256_movemask_ps(mask) == 0xff)
#define vf_from_int simde_mm256_cvtepi32_ps
#define vf_from_bits simde_mm256_castsi256_ps
#define vf_gather(from, index) simde_mm256_i32gather_ps(from, index, sizeof(float))
#define swap_fourths(x, distance) simde_mm256_permute2f128_ps(x, x, 1)
#define vi_from_bits simde_mm256_castps_si256
#define vi_mul simde_mm256_mullo_epi32
#define vi_and simde_mm256_and_si256
#define vi_xor simde_mm256_xor_si256
#define vi_less(a, b) vf_from_bits(simde_mm256_cmpgt_epi32(b, a))

FUNCTION vi first_lanes(int count) {
    return simde_mm256_cmpgt_epi32(simde_mm256_set1_epi32(count),
                                   simde_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* Native, because SIMDe's stand-in reads the masked lanes too. */
FUNCTION vf vf_load_first(const float *from, int count) {
    return count >= LANES ? _mm256_loadu_ps(from) : _mm256_maskload_ps(from, first_lanes(count));
}

/* A masked store is slow on AMD, so whole vectors avoid it. */
FUNCTION void vf_store_first(float *to, vf x, int count) {
    if (count >= LANES)
        _mm256_storeu_ps(to, x);
    else
        _mm256_maskstore_ps(to, first_lanes(count), x);
}

FUNCTION vf load_fourths(const float *from, ptrdiff_t step) {
    return simde_mm256_set_m128(simde_mm_loadu_ps(from + step), simde_mm_loadu_ps(from));
}

#include "simd/x86.h"

#endif
