#include "device/grid.h"

#include <math.h>

enum {
    GPU_BREADTH = 4096, /* eight warps on each multiprocessor of an H100 */
    CPU_BREADTH = 1,
    GROUPS_A_CORE = 8 /* enough to even out, few enough that starting them costs nothing */
};

const Variant *grid_choose(const tc_device *device, const Kernel *kernel, VariantCost cost,
                           const void *job) {
    const Variant *able[64];
    int able_count = 0;
    const Variant *cheapest = NULL;
    double least = INFINITY;
    for (int i = 0; i < kernel->variant_count && i < 64; i++) {
        const Variant *variant = &kernel->variants[i];
        const double price =
            variant->targets & device->traits.target ? cost(device, variant, job) : INFINITY;
        if (price < INFINITY)
            able[able_count++] = variant;
        if (price < least) {
            least = price;
            cheapest = variant;
        }
    }
    return able_count && device->trial.variation ? able[device->trial.variation % able_count]
                                                 : cheapest;
}

int grid_gangs(const tc_device *device, const Variant *variant) {
    return smaller(variant->gangs, device->traits.most_gangs);
}

int grid_breadth(const tc_device *device) {
    return device->traits.target == ON_GPU ? GPU_BREADTH : CPU_BREADTH;
}

double grid_time(const tc_device *device, double items, double cost) {
    return fmax(items / grid_breadth(device), 1) * cost;
}

Grid grid_spread(const tc_device *device, const Variant *variant, int items) {
    const int groups = device->traits.target == ON_GPU
                           ? divide_up(items, grid_gangs(device, variant))
                           : smaller(items, GROUPS_A_CORE * device->traits.units);
    return (Grid){.variant = variant, .groups = groups};
}
