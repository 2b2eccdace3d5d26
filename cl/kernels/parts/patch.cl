#ifndef TERCET_KERNELS_PARTS_PATCH_CL
#define TERCET_KERNELS_PARTS_PATCH_CL

#include "kernels/parts/map.cl"
#include "kernels/parts/patch.h"

typedef struct {
    int job, top, bottom, left, right;
} Patch;

FUNCTION int patch_job(Patches patches, int index) {
    return strip_at(patches.strips, index).y;
}

/* What lies within `width` x `height` of a patch. It may be nothing. */
FUNCTION Patch patch_at(Patches patches, int index, int width, int height) {
    const Strip strip = strip_at(patches.strips, index);
    const int top = strip.image * patches.rows;
    const Patch patch = {strip.y, top, least(top + patches.rows, height), strip.left,
                         least(strip.right, width)};
    return patch;
}

/* Visits a patch's vectors row by row. */
#define OVER_PATCH(patch, y, x)                                                                    \
    for (int y = (patch).top; y < (patch).bottom; y++)                                             \
        for (int x = (patch).left; x < (patch).right; x += LANES)

#endif
