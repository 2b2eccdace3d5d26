#include "kernels/dot_product.h"
#include "ops/product.h"

enum {
    EXCHANGE_FLOATS = 8
};

static int tiles_of(const Variant *variant, const Product *product) {
    const dot_product_variant *tile = variant->values;
    return divide_up(product->rows, tile->rows) * divide_up(product->columns, tile->columns);
}

/* Its loads. Every tile adds an element's terms in the same order. */
static double dots_cost(const tc_device *device, const Variant *variant, const void *product) {
    (void)device;
    const dot_product_variant *tile = variant->values;
    return (double)tiles_of(variant, product) * (tile->rows + tile->columns);
}

void product_add_dots(Sequence *sequence, const Product *product, Ending ending) {
    const tc_device *device = sequence->device;
    const Variant *variant = grid_choose(device, &dot_product_kernel, dots_cost, product);
    const dot_product_args args = {.rows = product->rows,
                                   .columns = product->columns,
                                   .depth = product->depth,
                                   .a_pitch = product->a.pitch,
                                   .b_pitch = product->b.pitch,
                                   .c_pitch = product->c.pitch,
                                   .ending = ending};
    Grid grid = grid_spread(device, variant, tiles_of(variant, product));
    grid.scratch_floats = EXCHANGE_FLOATS;
    LAUNCH(sequence, dot_product, grid, args, .a = product->a.slice, .b = product->b.slice,
           .bias = product->bias, .c = product->c.slice);
}
