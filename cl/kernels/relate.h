/* Makes planes from two others, a and b, pixel by pixel. Where they are a gradient, it has the
 * magnitude m and the angle t, from a towards b.
 *
 *   RELATE_RATIO      a / (b + 1e-5)
 *   RELATE_MAGNITUDE  m
 *   RELATE_LOBES      8 planes: m * max(0, cos(t - 45k degrees))^9
 *   RELATE_BINS       9 planes: m, shared linearly between the nearest of 10, 30... 170 degrees
 *
 * Error: 1e-5 of m, or a few roundings of the ratio. */
#ifndef TERCET_KERNELS_RELATE_H
#define TERCET_KERNELS_RELATE_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

#define RELATE_RATIO 0
#define RELATE_MAGNITUDE 1
#define RELATE_LOBES 2
#define RELATE_BINS 3
#define LOBE_COUNT 8
#define BIN_COUNT 9

typedef struct RelateJob {
    int relation;
    int a, b, to; /* first pixels */
    int more;     /* rows and columns than the launch's height and width */
} RelateJob;

typedef struct {
    Patches patches;
    Spacing spacing;
    int width, height;
} relate_args;

typedef NoVariant relate_variant;

#define relate_BUFFERS(READS, WRITES) READS(RelateJob, jobs) WRITES(float, planes)
#define relate_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(relate)

#endif
