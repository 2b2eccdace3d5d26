/* The dialect's narrow integers in OpenCL C. */

#define vi_max(a, b) vi_from_bits(max(as_signed(a), as_signed(b)))

FUNCTION vi vi_dot_pairs(vi sum, vi a, vi b) {
#if WIDTH == 16 && defined(__AVX512BW__)
    typedef short pairs __attribute__((ext_vector_type(32)));
    return sum + vi_from_bits(__builtin_ia32_pmaddwd512(__builtin_astype(a, pairs),
                                                        __builtin_astype(b, pairs)));
#elif WIDTH == 8 && defined(__AVX2__)
    return sum + vi_from_bits(__builtin_ia32_pmaddwd256(as_short16(a), as_short16(b)));
#else
    const vi low = vi_from_bits((as_signed(a << 16) >> 16) * (as_signed(b << 16) >> 16));
    return sum + low + vi_from_bits((as_signed(a) >> 16) * (as_signed(b) >> 16));
#endif
}

FUNCTION vi even_bytes(vi x, const bool are_signed) {
    const vi signs = are_signed ? x & 0x00800080U : (vi)0;
    return (x & 0x00ff00ffU) + (signs << 9) - (signs << 1);
}

FUNCTION vi vi_dot_bytes(vi sum, vi a, vi b) {
    sum = vi_dot_pairs(sum, even_bytes(a, false), even_bytes(b, true));
    return vi_dot_pairs(sum, even_bytes(a >> 8, false), even_bytes(b >> 8, true));
}

FUNCTION void vi_store_bytes(GLOBAL int *to, vi x) {
    ((GLOBAL WIDE(uchar) *)to)[FIRST_LANE / WIDTH] = WIDE(convert_uchar)(x);
}

FUNCTION void vi_store_shorts(GLOBAL int *to, vi x) {
    ((GLOBAL WIDE(ushort) *)to)[FIRST_LANE / WIDTH] = WIDE(convert_ushort)(x);
}
