/* How the kernels that work on planes of pixels share them out. */
#ifndef TERCET_KERNELS_PARTS_PATCH_H
#define TERCET_KERNELS_PARTS_PATCH_H

#include "kernels/parts/map.h"

/* Each of several jobs, cut into bands of `rows` and each band into strips. All jobs of a band are
 * neighbours, so that a core keeps to the same rows from one kernel to the next. */
typedef struct Patches {
    Strips strips; /* whose images are the bands, and whose rows are the jobs */
    int rows;
} Patches;

/* Floats from one row, and from one plane, to the next. */
typedef struct Spacing {
    int pitch, stride;
} Spacing;

#endif
