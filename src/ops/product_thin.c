#include "kernels/thin_product.h"
#include "ops/product.h"

enum {
    SHORTEST_STRAND = 4,
    LEAST_GROUP_WORK = 1 << 17, /* multiply-adds; a microsecond on Zen 5 */
    TALLEST_STACK = 16
};

static int64_t tiles_of(const tc_device *device, const Variant *variant, int rows, int columns) {
    const thin_product_variant *tile = variant->values;
    return (int64_t)divide_up(rows, tile->rows) *
           divide_up(columns, (int64_t)tile->vectors * device->traits.lanes);
}

static int group_gangs(const tc_device *device, const Variant *variant) {
    return device->traits.target == ON_GPU ? variant->gangs : 1;
}

static int tile_floats(const tc_device *device, const Variant *variant) {
    const thin_product_variant *tile = variant->values;
    return tile->rows * tile->vectors * device->traits.lanes;
}

/* As many as it takes to keep the device busy. */
static int strands_of(const tc_device *device, const Variant *variant, const Product *product) {
    const int64_t tiles = tiles_of(device, variant, product->usual_rows, product->columns);
    int strands = 1;
    while (2 * strands <= group_gangs(device, variant) &&
           strands * tiles < 2LL * grid_breadth(device) &&
           2 * strands * SHORTEST_STRAND <= product->depth)
        strands *= 2;
    return strands;
}

/* Tiles in a group. A processor's stack is enough work to repay waking a thread for it. */
static int stack_of(const tc_device *device, const Variant *variant, const Product *product) {
    if (device->traits.target == ON_GPU)
        return variant->gangs / strands_of(device, variant, product);
    const int floats = tile_floats(device, variant);
    return smaller(divide_up(LEAST_GROUP_WORK, (int64_t)floats * product->depth),
                   smaller(TALLEST_STACK, device->traits.scratch_floats / floats));
}

static double thin_product_cost(const tc_device *device, const Variant *variant, const void *job) {
    const Product *product = job;
    const thin_product_variant *tile = variant->values;
    if (group_gangs(device, variant) * tile_floats(device, variant) > device->traits.scratch_floats)
        return INFINITY;
    const int strands = strands_of(device, variant, product);
    const double sums = tile->rows * tile->vectors;
    const double latency = 8; /* of a multiply-add, in the operations that could overlap it */
    const double step = fmax(sums, latency) + tile->rows / 2. + tile->vectors;
    const double tiles = (double)tiles_of(device, variant, product->usual_rows, product->columns);
    return grid_time(device, tiles * strands, divide_up(product->depth, strands) * step + 4 * sums);
}

/* Whole vectors may run into the next row, but not past the last. Bunches must be aligned. */
static int whole_columns(const tc_device *device, const Product *product) {
    const Matrix *b = &product->b;
    if (b->pitch % device->traits.bunch || b->slice.offset % device->traits.bunch)
        return 0;
    const size_t last_row = b->slice.offset + (size_t)(product->depth - 1) * b->pitch;
    const size_t left = b->slice.buffer->bytes / sizeof(float) - last_row;
    return left < INT32_MAX ? (int)left : INT32_MAX;
}

void product_add_thin(Sequence *sequence, const Product *product, Ending ending) {
    const tc_device *device = sequence->device;
    const Variant *variant = grid_choose(device, &thin_product_kernel, thin_product_cost, product);
    const int strands = strands_of(device, variant, product);
    const int stack = stack_of(device, variant, product);
    const thin_product_args args = {.rows = product->rows,
                                    .columns = product->columns,
                                    .depth = product->depth,
                                    .a_row_step = product->a_is_transposed ? 1 : product->a.pitch,
                                    .a_depth_step = product->a_is_transposed ? product->a.pitch : 1,
                                    .b_pitch = product->b.pitch,
                                    .c_pitch = product->c.pitch,
                                    .b_whole_columns = whole_columns(device, product),
                                    .tiles_a_group = stack,
                                    .strands = strands,
                                    .ending = ending};
    const int64_t groups =
        tiles_of(device, variant, divide_up(args.rows, args.tiles_a_group), args.columns);
    const Grid grid = {variant, (int)groups, stack * strands * tile_floats(device, variant)};
    LAUNCH(sequence, thin_product, grid, args, .a = product->a.slice, .b = product->b.slice,
           .bias = product->bias, .c = product->c.slice);
}
