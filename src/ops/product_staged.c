#include "device/keepsakes.h"
#include "kernels/product.h"
#include "ops/product.h"

enum {
    /* What it takes to keep a device busy, whatever its own count of units. */
    GPU_BLOCKS = 256,
    GPU_BLOCK_SIDE = 64,
    CPU_BLOCKS = 8,
    CPU_BLOCK_SIDE = 128,
    SHALLOWEST_SLICE = 128,
    SLICE_UNIT = 64,
    MOST_PARTIAL_FLOATS = 1 << 21,
    TALLEST_BLOCK = 1024
};

static int scratch_of(const tc_device *device, const product_variant *shape) {
    return (shape->is_resident ? 2 : 1) * (PRODUCT_A_FLOATS(*shape, grid_skew(device)) +
                                           PRODUCT_B_FLOATS(*shape, device->traits.lanes));
}

/* From the shapes alone, since it decides the order of the sums. Slicing costs a second launch, so
 * it is only for a product that is much deeper than it is wide. */
static int slice_depth_of(const tc_device *device, const Product *product) {
    const bool is_gpu = device->traits.target == ON_GPU;
    const int side = is_gpu ? GPU_BLOCK_SIDE : CPU_BLOCK_SIDE;
    const int64_t blocks =
        (int64_t)divide_up(product->usual_rows, side) * divide_up(product->columns, side);
    const int64_t floats = (int64_t)product->usual_rows * pitch_of(device, product->columns);
    int slices = (int)((is_gpu ? 4 * GPU_BLOCKS : CPU_BLOCKS) / blocks);
    slices = smaller(slices, product->depth / SHALLOWEST_SLICE);
    slices = smaller(slices,
                     (int)((int64_t)device_workspace_floats(device, MOST_PARTIAL_FLOATS) / floats));
    if (slices < 2 || product->depth < 4LL * smaller(product->usual_rows, product->columns) ||
        (is_gpu && blocks >= GPU_BLOCKS))
        return product->depth;
    return round_up(divide_up(product->depth, slices), SLICE_UNIT);
}

typedef struct Blocking {
    int block_rows, groups;
} Blocking;

/* A processor's blocks are as tall as still divides the groups evenly among its threads. */
static Blocking blocking_of(const tc_device *device, const Product *product,
                            const product_variant *shape) {
    const int slab = shape->rows * shape->down;
    const int width = shape->across * shape->vectors * device->traits.lanes;
    const int64_t stacks = (int64_t)divide_up(product->columns, width) *
                           divide_up(product->depth, slice_depth_of(device, product));
    int down = divide_up(product->rows, shape->is_resident ? slab : TALLEST_BLOCK);
    const int units = device->traits.units;
    const bool is_ragged = product->columns > width && product->columns % width;
    while (!shape->is_resident && (down + 1) * slab <= product->rows &&
           stacks * down < 16LL * units && (is_ragged ? down : stacks * down) % units)
        down++;
    const int block_rows = round_up(divide_up(product->rows, down), slab);
    return (Blocking){block_rows, (int)(stacks * divide_up(product->rows, block_rows))};
}

static double staged_cost(const tc_device *device, const Variant *variant, const void *job) {
    const Product *product = job;
    const product_variant *shape = variant->values;
    if (scratch_of(device, shape) > device->traits.scratch_floats)
        return INFINITY;
    const int height = shape->rows * shape->down;
    const int tile_width = shape->vectors * device->traits.lanes;
    const double loads = 1 + (shape->is_resident ? 0.125 : 0.5) / shape->vectors + 1. / shape->rows;
    if (!shape->is_resident)
        return loads * round_up(product->rows, height) * round_up(product->columns, tile_width);
    /* A unit works through its groups, and one alone cannot hide its own waits. */
    const int width = tile_width * shape->across;
    const int turns = divide_up(blocking_of(device, product, shape).groups, device->traits.units);
    const double staging = 1 + 8. / height + 8. / width;
    const double crowding = turns * variant->gangs < 32 ? 1.2 : 1;
    return (double)turns * height * width * loads * staging * crowding;
}

bool product_can_be_staged(const tc_device *device, const Product *product) {
    return grid_choose(device, &product_kernel, staged_cost, product) != NULL;
}

void product_add_staged(Sequence *sequence, const Product *product, Ending ending) {
    const tc_device *device = sequence->device;
    const Variant *variant = grid_choose(device, &product_kernel, staged_cost, product);
    const Blocking blocking = blocking_of(device, product, variant->values);
    const int slice_depth = slice_depth_of(device, product);
    const int slices = divide_up(product->depth, slice_depth);

    Matrix c = product->c;
    if (slices > 1) {
        c.pitch = pitch_of(device, product->columns);
        c.slice = sequence_workspace(sequence, (size_t)slices * product->rows * c.pitch);
    }
    const product_args args = {.rows = product->rows,
                               .columns = product->columns,
                               .depth = product->depth,
                               .a_pitch = product->a.pitch,
                               .b_pitch = product->b.pitch,
                               .c_pitch = c.pitch,
                               .a_is_transposed = product->a_is_transposed,
                               .b_is_transposed = product->b_is_transposed,
                               .block_rows = blocking.block_rows,
                               .slice_depth = slice_depth,
                               .slice_floats = slices > 1 ? product->rows * c.pitch : 0,
                               .ending = slices > 1 ? (Ending){.alpha = 1} : ending};
    const Grid grid = {variant, blocking.groups, scratch_of(device, variant->values)};
    LAUNCH(sequence, product, grid, args, .a = product->a.slice, .b = product->b.slice,
           .bias = product->bias, .c = c.slice);
    if (slices > 1)
        product_add_slice_sum(sequence, product, ending, c, slices, args.slice_floats);
}
