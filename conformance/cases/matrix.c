/* Products and transpositions, with pitches and offsets that break alignment. */
#include "reference/matrix.h"
#include "harness/check.h"
#include "ops/product.h"

typedef struct ProductShape {
    int rows, columns, depth;
    int slack; /* floats between rows, and before the first */
    enum {
        PLAIN,
        A_TRANSPOSED,
        B_TRANSPOSED,
        BOTH_TRANSPOSED
    } form;
    enum {
        BARE,
        AS_LAYER,
        ADDING
    } ending;
} ProductShape;

static const ProductShape THIN[] = {{1, 1, 1, 0, PLAIN, BARE},
                                    {9, 67, 13, 1, PLAIN, AS_LAYER},
                                    {5, 64, 37, 0, A_TRANSPOSED, ADDING},
                                    {1, 128, 1152, 0, PLAIN, AS_LAYER},
                                    {1, 129, 257, 3, PLAIN, ADDING},
                                    {7, 31, 2, 0, A_TRANSPOSED, AS_LAYER},
                                    {8, 32, 33, 4, PLAIN, BARE},
                                    {33, 33, 31, 0, PLAIN, BARE},
                                    {257, 1, 128, 0, PLAIN, AS_LAYER},
                                    {131, 211, 67, 2, A_TRANSPOSED, BARE}};

static const ProductShape STAGED[] = {
    {9, 35, 37, 0, PLAIN, AS_LAYER},         {1, 1, 1, 0, BOTH_TRANSPOSED, BARE},
    {5, 7, 259, 1, BOTH_TRANSPOSED, ADDING}, {128, 256, 64, 4, PLAIN, BARE},
    {129, 257, 401, 0, PLAIN, AS_LAYER},     {127, 255, 31, 3, A_TRANSPOSED, ADDING},
    {97, 65, 385, 0, B_TRANSPOSED, ADDING},  {33, 31, 2053, 0, PLAIN, AS_LAYER},
    {1031, 36, 20, 0, PLAIN, BARE}};

/* Shapes that a processor does by dot products. */
static const ProductShape DOTS[] = {{1, 1, 64, 0, PLAIN, BARE},
                                    {9, 2, 67, 1, PLAIN, AS_LAYER},
                                    {5, 7, 79, 3, B_TRANSPOSED, ADDING},
                                    {1, 131, 257, 0, B_TRANSPOSED, AS_LAYER},
                                    {131, 1, 1031, 0, PLAIN, ADDING}};

/* Large enough that the library does not simply take one kernel. */
static const ProductShape CHOSEN[] = {{3, 5, 7, 1, B_TRANSPOSED, AS_LAYER},
                                      {9, 257, 16411, 0, PLAIN, AS_LAYER},
                                      {8, 256, 16400, 4, A_TRANSPOSED, ADDING}};

/* A matrix with slack, for the reference and on the device. */
typedef struct Operand {
    Strided values, magnitudes;
    Matrix matrix;
} Operand;

static Operand make_operand(Check *check, int rows, int columns, bool is_transposed, int slack) {
    const int pitch = (is_transposed ? rows : columns) + slack;
    const size_t floats = (size_t)pitch * (is_transposed ? columns : rows);
    double *values = check_uniform(check, floats, -1, 1);
    const size_t row_step = is_transposed ? 1 : pitch;
    const size_t column_step = is_transposed ? pitch : 1;
    return (Operand){{values + slack, row_step, column_step},
                     {check_magnitudes(check, values, floats) + slack, row_step, column_step},
                     {slice_after(check_input(check, values, floats), slack), pitch}};
}

static tc_status product(Check *check, const ProductShape *shape,
                         void (*add)(Sequence *, const Product *, Ending)) {
    const int slack = shape->slack;
    const int pitch = shape->columns + slack;
    const size_t floats = (size_t)shape->rows * pitch;
    check_describe(check, "%d x %d x %d, slack %d, form %d, ending %d", shape->rows, shape->depth,
                   shape->columns, slack, shape->form, shape->ending);
    const Operand a =
        make_operand(check, shape->rows, shape->depth, shape->form & A_TRANSPOSED, slack);
    const Operand b =
        make_operand(check, shape->depth, shape->columns, shape->form & B_TRANSPOSED, slack);
    const double *bias = check_uniform(check, shape->columns, -1, 1);
    const double *before = check_uniform(check, floats, -1, 1);
    const bool adds = shape->ending == ADDING;
    const bool is_layer = shape->ending == AS_LAYER;
    const Ending ending = {adds ? -0.5F : 1, adds ? 0.25F : 0, is_layer, is_layer, 0, INFINITY};

    double *c = check_zeros(check, floats);
    double *scales = check_filled(check, floats, 1);
    reference_multiply(shape->rows, shape->columns, shape->depth, a.values, b.values,
                       (Strided){c + slack, pitch, 1});
    reference_multiply(shape->rows, shape->columns, shape->depth, a.magnitudes, b.magnitudes,
                       (Strided){scales + slack, pitch, 1});
    for (size_t i = 0; i < floats; i++) {
        const int column = (int)(i % pitch) - slack;
        if (column < 0)
            c[i] = adds ? before[i] : NAN;
        else
            c[i] = is_layer ? fmax(c[i] + bias[column], 0)
                            : ending.alpha * c[i] + ending.beta * before[i];
    }

    const Slice output = adds ? check_state(check, before, floats) : check_output(check, floats);
    const Product job = {.rows = shape->rows,
                         .columns = shape->columns,
                         .depth = shape->depth,
                         .a = a.matrix,
                         .b = b.matrix,
                         .c = {slice_after(output, slack), pitch},
                         .a_is_transposed = shape->form & A_TRANSPOSED,
                         .b_is_transposed = shape->form & B_TRANSPOSED,
                         .bias = check_input(check, bias, is_layer ? shape->columns : 0),
                         .usual_rows = shape->rows};
    TRY(check->status);
    add(&check->sequence, &job, ending);
    return check_expect(check, "c", output, floats,
                        (Expected){c, scales, .relative = (shape->depth + 3) * ROUNDING,
                                   .nmse = shape->depth > 4096 ? 1e-11 : 0});
}

static tc_status thin(Check *check, const void *shape) {
    return product(check, shape, product_add_thin);
}

static tc_status staged(Check *check, const void *shape) {
    return product(check, shape, product_add_staged);
}

static void add_as_chosen(Sequence *sequence, const Product *given, Ending ending) {
    Product job = *given;
    job.scales = true;
    job.alpha = ending.alpha;
    job.beta = ending.beta;
    job.clamp = ending.clamps ? (Clamp){ending.low, ending.high} : NO_CLAMP;
    matrix_add_product(sequence, &job);
}

static tc_status chosen(Check *check, const void *shape) {
    return product(check, shape, add_as_chosen);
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
    CASE("thin-product", thin, THIN, 3),         CASE("staged-product", staged, STAGED, 3),
    CASE("dot-product", chosen, DOTS, 3),        WHOLE_CASE("product", chosen, CHOSEN, 1),
    CASE("transpose", transpose, TRANSPOSES, 3), {0}};
