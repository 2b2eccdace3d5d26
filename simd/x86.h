/* What SSE2, AVX2 and AVX-512 spell alike. The including header defines X86(name), which gives an
 * intrinsic its width's prefix, load_fourths and swap_fourths. */
#ifndef TERCET_SIMD_X86_H
#define TERCET_SIMD_X86_H

#define vf_splat X86(set1_ps)
#define vf_load X86(loadu_ps)
#define vf_store X86(storeu_ps)
#define streams_finish simde_mm_sfence
#define vf_add X86(add_ps)
#define vf_sub X86(sub_ps)
#define vf_mul X86(mul_ps)
#define vf_div X86(div_ps)
#define vf_sqrt X86(sqrt_ps)
#define vf_min X86(min_ps)
#define vf_max X86(max_ps)
#define vi_splat X86(set1_epi32)
#define vi_add X86(add_epi32)
#define vi_sub X86(sub_epi32)
#define vi_shift_left X86(slli_epi32)
#define vi_shift_right X86(srli_epi32)
#define vi_select(mask, chosen, other)                                                             \
    vi_from_bits(vf_select(mask, vf_from_bits(chosen), vf_from_bits(other)))

FUNCTION vf vf_swap(vf x, int distance) {
    return distance == 1   ? X86(shuffle_ps)(x, x, 0xb1)
           : distance == 2 ? X86(shuffle_ps)(x, x, 0x4e)
                           : swap_fourths(x, distance);
}

/* A 4 x 4 transposition within each 128 bits. */
FUNCTION void vf_load_columns(vf columns[4], const float *from, int pitch) {
    vf rows[4];
    UNROLL_FULLY for (ptrdiff_t row = 0; row < 4; row++) {
        rows[row] = load_fourths(from + row * pitch, (ptrdiff_t)4 * pitch);
    }
    const vf left[2] = {X86(unpacklo_ps)(rows[0], rows[2]), X86(unpacklo_ps)(rows[1], rows[3])};
    const vf right[2] = {X86(unpackhi_ps)(rows[0], rows[2]), X86(unpackhi_ps)(rows[1], rows[3])};
    columns[0] = X86(unpacklo_ps)(left[0], left[1]);
    columns[1] = X86(unpackhi_ps)(left[0], left[1]);
    columns[2] = X86(unpacklo_ps)(right[0], right[1]);
    columns[3] = X86(unpackhi_ps)(right[0], right[1]);
}

#endif
