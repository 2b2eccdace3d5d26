/* HOG's and SIFT's last step. Each pixel's descriptor is `count` shifted reads of the planes, over
 * `unit`. If it is longer than `shortest`, it is scaled to length 1, capped at 0.2 and scaled to
 * length 1 again. Each of its values gets a plane. Error: `count` roundings. */
#ifndef TERCET_KERNELS_DESCRIPTOR_H
#define TERCET_KERNELS_DESCRIPTOR_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

#define DESCRIPTOR_CAP 0.2F

typedef struct {
    Patches patches;
    Spacing spacing;
    int width, height;
    int count, to;
    float unit, shortest;
} descriptor_args;

typedef NoVariant descriptor_variant;

#define descriptor_BUFFERS(READS, WRITES) READS(int, offsets) WRITES(float, planes)
#define descriptor_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(descriptor)

#endif
