/* SSE2, the floor of x86-64. With SIMDE_NO_NATIVE this is also the portable level. */
#ifndef TERCET_SIMD_SSE2_H
#define TERCET_SIMD_SSE2_H

#include <simde/x86/sse4.1.h> /* SIMDe builds the 32-bit product from SSE2 */

#define LANES 4
#define TARGET ON_CPU_16
#define X86(name) simde_mm_##name

typedef simde__m128 vf;
typedef simde__m128i vi;
typedef simde__m128 vm;

#define vf_madd(a, b, c) vf_add(vf_mul(a, b), c)
#define vf_stream simde_mm_stream_ps
#define vf_less simde_mm_cmplt_ps
#define vf_equal simde_mm_cmpeq_ps
#define vf_from_int simde_mm_cvtepi32_ps
#define vf_from_bits simde_mm_castsi128_ps
#define vi_from_bits simde_mm_castps_si128
#define vi_mul simde_mm_mullo_epi32
#define vi_and simde_mm_and_si128
#define vi_xor simde_mm_xor_si128
#define vi_less(a, b) vf_from_bits(simde_mm_cmplt_epi32(a, b))
#define swap_fourths(x, distance) (x)
#define load_fourths(from, step) simde_mm_loadu_ps(from)

FUNCTION vf vf_select(vm mask, vf chosen, vf other) {
    return simde_mm_or_ps(simde_mm_and_ps(mask, chosen), simde_mm_andnot_ps(mask, other));
}

#include "simd/x86.h"

#endif
