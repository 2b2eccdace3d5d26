/* The end of every narrow convolution. */
#ifndef TERCET_KERNELS_PARTS_NARROW_FINISH_CL
#define TERCET_KERNELS_PARTS_NARROW_FINISH_CL

#include "kernels/parts/encoding.cl"
#include "kernels/parts/map.cl"

typedef struct {
    int image, y, x; /* of a window's top left pixel */
} Spot;

typedef struct {
    int across, down; /* windows in an image */
} Windows;

FUNCTION Windows windows_of(Narrow conv) {
    const Windows windows = {(conv.width + 1) >> 1, (conv.height + 1) >> 1};
    return windows;
}

FUNCTION Spot spot_at(Windows windows, int index) {
    const int row = index / windows.across;
    const Spot spot = {row / windows.down, 2 * (row % windows.down), 2 * (index % windows.across)};
    return spot;
}

FUNCTION Spot spot_after(Windows windows, Spot spot) {
    spot.x += 2;
    if (spot.x == 2 * windows.across)
        spot.x = 0, spot.y += 2;
    if (spot.y == 2 * windows.down)
        spot.y = 0, spot.image++;
    return spot;
}

FUNCTION vf real_value(vi sum, vi bias, vf scale, const int format) {
    return format == FORMAT_BYTE ? vf_mul(vf_from_int(vi_add(sum, bias)), scale)
                                 : vf_add(vf_from_bits(sum), vf_from_bits(bias));
}

FUNCTION void finish_pooled(Narrow conv, GLOBAL int *output, Spot spot, int channel, vi largest,
                            vi bias, vf scale, const int format) {
    store_encoded(conv.encoding, real_value(largest, bias, scale, format),
                  output + map_at(conv.out, spot.image, spot.y >> 1, spot.x >> 1), channel);
}

FUNCTION void finish_unpooled(Narrow conv, GLOBAL int *output, Spot spot, int channel,
                              const vi sums[4], vi bias, vf scale, const int format) {
    UNROLLED (place, 4)
        if (spot.y + place / 2 < conv.height && spot.x + place % 2 < conv.width)
            store_encoded(conv.encoding, real_value(sums[place], bias, scale, format),
                          output +
                              map_at(conv.out, spot.image, spot.y + place / 2, spot.x + place % 2),
                          channel);
}

#endif
