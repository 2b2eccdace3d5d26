#ifndef TERCET_KERNELS_PARTS_MAP_CL
#define TERCET_KERNELS_PARTS_MAP_CL

#include "kernels/parts/map.h"

FUNCTION int map_at(Map map, int image, int y, int x) {
    return map.start + image * map.image + (y & map.row_mask) * map.row + x * map.pixel;
}

typedef struct {
    int image, y, left, right;
} Strip;

FUNCTION Strip strip_at(Strips strips, int index) {
    const int row = index / strips.across;
    const int left = index % strips.across * strips.span;
    const Strip strip = {row / strips.height, row % strips.height, left,
                         least(left + strips.span, strips.width)};
    return strip;
}

#endif
