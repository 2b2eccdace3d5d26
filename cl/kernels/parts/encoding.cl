#ifndef TERCET_KERNELS_PARTS_ENCODING_CL
#define TERCET_KERNELS_PARTS_ENCODING_CL

#include "dialect/narrow.h"
#include "kernels/parts/narrow.h"

/* The stored bits, in the low part of each lane. */
FUNCTION vi encode(Encoding encoding, vf value) {
    value = vf_clamp(vf_mul(value, vf_splat(encoding.gain)), encoding.low, encoding.high);
    if (encoding.format == FORMAT_BYTE)
        return vi_add(vi_round(value), vi_splat(encoding.zero));
    return encoding.format == FORMAT_HALF ? vi_half_of(value) : vi_from_bits(value);
}

FUNCTION void store_encoded(Encoding encoding, vf value, GLOBAL int *pixel, int channel) {
    const vi bits = encode(encoding, value);
    if (encoding.format == FORMAT_BYTE)
        vi_store_bytes(pixel + (channel >> 2), bits);
    else if (encoding.format == FORMAT_HALF)
        vi_store_shorts(pixel + (channel >> 1), bits);
    else
        vf_store((GLOBAL float *)pixel + channel, vf_from_bits(bits));
}

#endif
