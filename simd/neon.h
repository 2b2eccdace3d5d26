/* NEON with fused multiply-add: AArch64, and ARMv7 with VFPv4. */
#ifndef TERCET_SIMD_NEON_H
#define TERCET_SIMD_NEON_H

#include <simde/arm/neon.h>

#define LANES 4

typedef simde_float32x4_t vf;
typedef simde_uint32x4_t vi; /* unsigned, so that arithmetic wraps */
typedef simde_uint32x4_t vm;

#define as_signed simde_vreinterpretq_s32_u32
#define vf_splat simde_vdupq_n_f32
#define vf_load simde_vld1q_f32
#define vf_store simde_vst1q_f32
#define vf_stream vf_store
#define streams_finish() ((void)0)
#define vf_add simde_vaddq_f32
#define vf_sub simde_vsubq_f32
#define vf_mul simde_vmulq_f32
#define vf_madd(a, b, c) vfmaq_f32(c, a, b) /* native: SIMDe 0.7.4 may split it in two */
#define vf_min simde_vminq_f32
#define vf_max simde_vmaxq_f32
#define vf_less simde_vcltq_f32
#define vf_equal simde_vceqq_f32
#define vf_select simde_vbslq_f32
#define vf_from_int(x) simde_vcvtq_f32_s32(as_signed(x))
#define vf_from_bits simde_vreinterpretq_f32_u32
#define vi_splat(x) simde_vdupq_n_u32((uint32_t)(x))
#define vi_add simde_vaddq_u32
#define vi_sub simde_vsubq_u32
#define vi_mul simde_vmulq_u32
#define vi_and simde_vandq_u32
#define vi_xor simde_veorq_u32
#define vi_shift_left simde_vshlq_n_u32
#define vi_shift_right simde_vshrq_n_u32
#define vi_less(a, b) simde_vcltq_s32(as_signed(a), as_signed(b))
#define vi_select simde_vbslq_u32
#define vi_from_bits simde_vreinterpretq_u32_f32

#ifdef __aarch64__
#define TARGET ON_CPU_32
#define vf_div vdivq_f32
#define vf_sqrt vsqrtq_f32
#else
#define TARGET ON_CPU_16
#define vf_div(a, b) ((a) / (b))

FUNCTION vf vf_sqrt(vf x) {
    return (vf){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}
#endif

FUNCTION vf vf_swap(vf x, int distance) {
    return distance == 1 ? vrev64q_f32(x) : vextq_f32(x, x, 2);
}

FUNCTION void vf_load_columns(vf columns[4], const float *from, int pitch) {
    const ptrdiff_t row = pitch;
    const simde_float32x4x2_t even = simde_vzipq_f32(vf_load(from), vf_load(from + 2 * row));
    const simde_float32x4x2_t odd = simde_vzipq_f32(vf_load(from + row), vf_load(from + 3 * row));
    const simde_float32x4x2_t left = simde_vzipq_f32(even.val[0], odd.val[0]);
    const simde_float32x4x2_t right = simde_vzipq_f32(even.val[1], odd.val[1]);
    columns[0] = left.val[0];
    columns[1] = left.val[1];
    columns[2] = right.val[0];
    columns[3] = right.val[1];
}

#endif
