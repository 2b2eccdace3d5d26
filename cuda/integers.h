/* The dialect's narrow integers in CUDA. */
#ifndef TERCET_CUDA_INTEGERS_H
#define TERCET_CUDA_INTEGERS_H

#define NVIDIA_ARCHITECTURE (__CUDA_ARCH__ / 100)

FUNCTION unsigned dot_four(unsigned sum, unsigned bytes, unsigned signed_bytes) {
#if __CUDA_ARCH__ >= 610
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(signed_bytes));
#else
    for (int shift = 0; shift < 32; shift += 8)
        sum += (bytes >> shift & 255) * (signed char)(signed_bytes >> shift);
#endif
    return sum;
}

#define DOT_BYTES(lane) dot_four(sum.lane, a.lane, b.lane)
#define DOT_PAIRS(lane)                                                                            \
    (sum.lane + (short)a.lane * (short)b.lane + ((int)a.lane >> 16) * ((int)b.lane >> 16))
#define MAXIMUM_SIGNED(lane) (unsigned)max((int)a.lane, (int)b.lane)
LANEWISE(vi, vi_dot_bytes, (vi sum, vi a, vi b), DOT_BYTES)
LANEWISE(vi, vi_dot_pairs, (vi sum, vi a, vi b), DOT_PAIRS)
LANEWISE(vi, vi_max, (vi a, vi b), MAXIMUM_SIGNED)

FUNCTION void vi_store_bytes(int *to, vi x) {
    to[FIRST_LANE / 4] =
        (int)__byte_perm(__byte_perm(x.x, x.y, 0x40), __byte_perm(x.z, x.w, 0x40), 0x5410);
}

FUNCTION void vi_store_shorts(int *to, vi x) {
    *(uint2 *)(to + FIRST_LANE / 2) = {__byte_perm(x.x, x.y, 0x5410),
                                       __byte_perm(x.z, x.w, 0x5410)};
}

#endif
