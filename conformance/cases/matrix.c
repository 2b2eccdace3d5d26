/* Products and transpositions, with pitches and offsets that break alignment. */
#include "ops/matrix.h"

#include "harness/check.h"
#include "reference/matrix.h"

typedef struct ProductShape {
    int rows, columns, depth;
    int slack; /* floats between rows, and before the first */
    bool a_is_transposed, has_bias, clamps;
} ProductShape;

static const ProductShape PRODUCTS[] = {
    {1, 1, 1, 0, false, false, false},    {9, 67, 13, 1, false, true, true},
    {5, 64, 37, 0, true, false, false},   {1, 128, 1152, 0, false, true, true},
    {1, 129, 257, 3, false, true, false}, {7, 31, 2, 0, true, true, false},
    {8, 32, 33, 4, false, false, true},   {33, 33, 31, 0, false, false, false},
    {257, 1, 128, 0, false, true, false}, {131, 211, 67, 2, true, false, false}};

static size_t floats_of(int rows, int columns, int slack) {
    return (size_t)rows * (columns + slack);
}

static tc_status product(Check *check, const void *given) {
    const ProductShape *shape = given;
    const int rows = shape->rows;
    const int columns = shape->columns;
    const int depth = shape->depth;
    const int slack = shape->slack;
    check_describe(check, "%d x %d x %d, slack %d%s", rows, depth, columns, slack,
                   shape->a_is_transposed ? ", transposed" : "");
    const int a_pitch = (shape->a_is_transposed ? rows : depth) + slack;
    const int pitch = columns + slack;
    const size_t a_floats = (size_t)a_pitch * (shape->a_is_transposed ? depth : rows);
    const size_t b_floats = floats_of(depth, columns, slack);
    const size_t c_floats = floats_of(rows, columns, slack);
    double *a = check_uniform(check, a_floats, -1, 1);
    double *b = check_uniform(check, b_floats, -1, 1);
    const double *bias =
        shape->has_bias ? check_uniform(check, columns, -1, 1) : check_zeros(check, columns);

    double *c = check_filled(check, c_floats, NAN);
    for (size_t i = 0; i < c_floats; i++)
        if ((int)(i % pitch) >= slack)
            c[i] = bias[i % pitch - slack];
    double *scales = check_magnitudes(check, c, c_floats);
    const size_t a_row_step = shape->a_is_transposed ? 1 : a_pitch;
    const size_t a_depth_step = shape->a_is_transposed ? a_pitch : 1;
    reference_multiply(rows, columns, depth, (Strided){a + slack, a_row_step, a_depth_step},
                       (Strided){b + slack, pitch, 1}, (Strided){c + slack, pitch, 1});
    reference_multiply(
        rows, columns, depth,
        (Strided){check_magnitudes(check, a, a_floats) + slack, a_row_step, a_depth_step},
        (Strided){check_magnitudes(check, b, b_floats) + slack, pitch, 1},
        (Strided){scales + slack, pitch, 1});
    for (size_t i = 0; shape->clamps && i < c_floats; i++)
        c[i] = c[i] < 0 ? 0 : c[i];

    const Slice output = check_output(check, c_floats);
    const Product job = {.rows = rows,
                         .columns = columns,
                         .depth = depth,
                         .a = {slice_after(check_input(check, a, a_floats), slack), a_pitch},
                         .b = {slice_after(check_input(check, b, b_floats), slack), pitch},
                         .c = {slice_after(output, slack), pitch},
                         .a_is_transposed = shape->a_is_transposed,
                         .bias = check_input(check, bias, shape->has_bias ? columns : 0),
                         .clamp = shape->clamps ? (Clamp){0, INFINITY} : NO_CLAMP};
    TRY(check->status);
    matrix_add_product(&check->sequence, &job);
    return check_expect(check, "c", output, c_floats,
                        (Expected){c, scales, .relative = (depth + 2) * ROUNDING});
}

typedef struct TransposeShape {
    int matrices, rows, columns, slack;
} TransposeShape;

static const TransposeShape TRANSPOSES[] = {{1, 1, 1, 0},   {2, 35, 19, 1},   {1, 32, 16, 0},
                                            {9, 31, 33, 0}, {1, 257, 131, 3}, {1, 128, 256, 4}};

static tc_status transpose(Check *check, const void *given) {
    const TransposeShape *shape = given;
    const size_t rows = shape->rows;
    const size_t columns = shape->columns;
    const size_t in_pitch = columns + shape->slack;
    const size_t out_pitch = rows + shape->slack;
    check_describe(check, "%d of %zu x %zu, slack %d", shape->matrices, rows, columns,
                   shape->slack);
    const size_t in_floats = shape->matrices * rows * in_pitch;
    const size_t out_floats = shape->matrices * columns * out_pitch;
    const double *in = check_uniform(check, in_floats, -1, 1);
    double *expected = check_filled(check, out_floats, NAN);
    for (int matrix = 0; matrix < shape->matrices; matrix++)
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                expected[((shape->matrices - 1 - matrix) * columns + column) * out_pitch + row] =
                    in[(matrix * rows + row) * in_pitch + column];

    const Slice output = check_output(check, out_floats);
    matrix_add_reversed_transpose(
        &check->sequence, (Matrix){check_input(check, in, in_floats - shape->slack), (int)in_pitch},
        shape->matrices, shape->rows, shape->columns, (Matrix){output, (int)out_pitch});
    return check_expect(check, "out", output, out_floats, (Expected){.values = expected});
}

const Case MATRIX_CASES[] = {
    CASE("product", product, PRODUCTS, 3), CASE("transpose", transpose, TRANSPOSES, 3), {0}};
