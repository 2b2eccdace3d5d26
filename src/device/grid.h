/* Choosing a kernel's variant, and sharing its work among groups. */
#ifndef TERCET_DEVICE_GRID_H
#define TERCET_DEVICE_GRID_H

#include "device/sequence.h"

static inline int divide_up(int64_t dividend, int64_t divisor) {
    return (int)((dividend + divisor - 1) / divisor);
}

static inline int round_up(int value, int multiple) {
    return divide_up(value, multiple) * multiple;
}

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

/* A variant's cost for a job, in any unit; INFINITY if it cannot do it. */
typedef double (*VariantCost)(const tc_device *device, const Variant *variant, const void *job);

/* The cheapest of the kernel's variants that suit the device, or NULL if none can do the job. */
const Variant *grid_choose(const tc_device *device, const Kernel *kernel, VariantCost cost,
                           const void *job);

/* How many gangs a group of this variant has on this device. */
int grid_gangs(const tc_device *device, const Variant *variant);

/* How many gangs' worth of independent work keeps a device of this kind busy. It is the same for
 * all devices of a kind, so that choices made by it give the same sums on each. */
int grid_breadth(const tc_device *device);

/* The most scratch that each of so many groups can have. */
static inline int grid_scratch_limit(const tc_device *device, int groups) {
    return larger(device->traits.scratch_floats,
                  groups == 1 ? device->traits.lone_scratch_floats : 0);
}

/* The dialect's SKEW. */
static inline int grid_skew(const tc_device *device) {
    return device->traits.bunch > 1 ? device->traits.bunch : device->traits.lanes;
}

/* The time for `items` of equal cost that gangs take independently. */
double grid_time(const tc_device *device, double items, double cost);

/* The grid for a kernel that shares `items` with SPREAD. */
Grid grid_spread(const tc_device *device, const Variant *variant, int items);

#endif
