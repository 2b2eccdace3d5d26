#include "ops/matrix.h"

#include "device/keepsakes.h"
#include "kernels/sum_slices.h"
#include "kernels/transpose.h"
#include "ops/product.h"

enum {
    FEWEST_STAGED_ROWS = 8,
    CACHED_FLOATS = 150 << 10, /* of B, which the thin kernel reads again for each few rows */
    GPU_THIN_WORK = 1 << 25,   /* multiply-adds that take a GPU about as long as one launch */
    STREAMED_FLOATS = 4 << 20, /* too many for any cache */
    MOST_BANDED_ROWS = 64,
    SHALLOWEST_BAND = 256,
    DEEPEST_SHALLOW = 128,
    SHORTEST_DOT = 4, /* vectors; adding up its lanes costs about as much */
    SHORTEST_STRAND = 4
};

static bool repays_staging(const tc_device *device, const Product *product) {
    const int64_t b_floats = (int64_t)product->depth * product->columns;
    if (product->usual_rows < FEWEST_STAGED_ROWS)
        return false;
    if (device->traits.target == ON_GPU)
        return b_floats * product->usual_rows > GPU_THIN_WORK;
    /* A shallow product is mostly the storing of C, which the thin kernel does through scratch. */
    const bool is_shallow =
        product->depth <= DEEPEST_SHALLOW && product->usual_rows >= 2 * DEEPEST_SHALLOW;
    return b_floats > CACHED_FLOATS || is_shallow;
}

/* A packed column is also a row. */
static bool has_column_for_b(const Product *product) {
    return product->columns == 1 && product->b.pitch == 1;
}

/* Stores B the other way round: the thin kernel loads its rows, and dot products its columns. */
static void turn_b(Sequence *sequence, Product *product) {
    const int rows = product->b_is_transposed ? product->columns : product->depth;
    const int columns = product->b_is_transposed ? product->depth : product->columns;
    const int pitch = pitch_of(sequence->device, rows);
    const Matrix turned = {sequence_workspace(sequence, (size_t)columns * pitch), pitch};
    matrix_add_reversed_transpose(sequence, product->b, 1, rows, columns, turned);
    product->b = turned;
    product->b_is_transposed = !product->b_is_transposed;
}

static bool goes_by_dots(const tc_device *device, const Product *product) {
    const int lanes = device->traits.lanes;
    if (device->traits.target == ON_GPU || product->a_is_transposed ||
        product->depth < SHORTEST_DOT * lanes)
        return false;
    const bool is_narrow = 2 * product->columns <= lanes;
    const bool has_few_rows = product->usual_rows < FEWEST_STAGED_ROWS;
    return product->b_is_transposed || has_column_for_b(product) ? is_narrow || has_few_rows
                                                                 : is_narrow && !has_few_rows;
}

/* For a few rows, a processor spends longer copying a B from memory than multiplying by it. */
static bool goes_by_bands(const tc_device *device, const Product *product) {
    return device->traits.target != ON_GPU && !product->b_is_transposed &&
           product->usual_rows >= FEWEST_STAGED_ROWS && product->usual_rows <= MOST_BANDED_ROWS &&
           product->columns <= CACHED_FLOATS / SHALLOWEST_BAND &&
           (int64_t)product->depth * product->columns > STREAMED_FLOATS;
}

/* Each band of B stays in cache for all of the rows, and adds to C. */
static void add_in_bands(Sequence *sequence, Product product, Ending ending) {
    const int band = CACHED_FLOATS / product.columns;
    const int clamps = ending.clamps;
    for (int left = product.depth; left > 0; left -= band) {
        product.depth = smaller(band, left);
        ending.clamps = clamps && left <= band;
        product_add_thin(sequence, &product, ending);
        product.a.slice.offset += (size_t)band * (product.a_is_transposed ? product.a.pitch : 1);
        product.b.slice.offset += (size_t)band * product.b.pitch;
        ending.beta = 1;
        ending.has_bias = false;
    }
}

void matrix_add_product(Sequence *sequence, const Product *given) {
    Product product = *given;
    if (!product.usual_rows)
        product.usual_rows = product.rows;
    const Ending ending = {.alpha = product.scales ? product.alpha : 1,
                           .beta = product.beta,
                           .has_bias = product.bias.buffer != NULL,
                           .clamps = product.clamp.low > -INFINITY || product.clamp.high < INFINITY,
                           .low = product.clamp.low,
                           .high = product.clamp.high};
    if (goes_by_bands(sequence->device, &product)) {
        add_in_bands(sequence, product, ending);
        return;
    }
    if (goes_by_dots(sequence->device, &product)) {
        if (!product.b_is_transposed && !has_column_for_b(&product))
            turn_b(sequence, &product);
        product_add_dots(sequence, &product, ending);
        return;
    }
    if ((product.b_is_transposed || repays_staging(sequence->device, &product)) &&
        product_can_be_staged(sequence->device, &product)) {
        product_add_staged(sequence, &product, ending);
        return;
    }
    if (product.b_is_transposed)
        turn_b(sequence, &product);
    if (sequence->status == TC_OK)
        product_add_thin(sequence, &product, ending);
}

void product_add_slice_sum(Sequence *sequence, const Product *product, Ending ending, Matrix first,
                           int slices, int step) {
    const tc_device *device = sequence->device;
    const Variant *variant = sum_slices_kernel.variants;
    const int across = divide_up(product->columns, device->traits.lanes);
    int strands = 1;
    while (2 * strands <= variant->gangs && 2 * strands * SHORTEST_STRAND <= slices &&
           (int64_t)strands * product->usual_rows * across < 2LL * grid_breadth(device))
        strands *= 2;
    const sum_slices_args args = {.rows = product->rows,
                                  .columns = product->columns,
                                  .slices = slices,
                                  .pitch = first.pitch,
                                  .slice_step = step,
                                  .c_pitch = product->c.pitch,
                                  .vectors_a_group = variant->gangs / strands,
                                  .strands = strands,
                                  .ending = ending};
    const Grid grid = {variant, divide_up((int64_t)args.rows * across, args.vectors_a_group),
                       variant->gangs * device->traits.lanes};
    LAUNCH(sequence, sum_slices, grid, args, .matrices = first.slice, .bias = product->bias,
           .c = product->c.slice);
}

void matrix_add_row_sum(Sequence *sequence, Matrix matrix, int rows, int columns, Slice sum) {
    const Product row = {.rows = 1, .usual_rows = 1, .columns = columns, .c = {sum, columns}};
    product_add_slice_sum(sequence, &row, (Ending){.alpha = 1}, matrix, rows, matrix.pitch);
}

void matrix_add_reversed_transpose(Sequence *sequence, Matrix in, int matrices, int rows,
                                   int columns, Matrix out) {
    const int in_step = matrices > 1 ? rows * in.pitch : 0;
    const transpose_args args = {.matrices = matrices,
                                 .rows = rows,
                                 .columns = columns,
                                 .in_pitch = in.pitch,
                                 .out_pitch = out.pitch,
                                 .in_step = -in_step,
                                 .streams = (int64_t)matrices * rows * columns > STREAMED_FLOATS,
                                 .out_step = matrices > 1 ? columns * out.pitch : 0};
    const Grid grid = {transpose_kernel.variants,
                       matrices * divide_up(rows, TRANSPOSE_SIDE) *
                           divide_up(columns, TRANSPOSE_SIDE),
                       TRANSPOSE_SIDE * (TRANSPOSE_SIDE + grid_skew(sequence->device))};
    LAUNCH(sequence, transpose, grid, args,
           .input = slice_after(in.slice, (size_t)(matrices - 1) * in_step), .output = out.slice);
}
