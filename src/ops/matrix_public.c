/* The public matrix operations: checks, and then one of matrix.h. */
#include "device/keepsakes.h"
#include "ops/matrix.h"
#include "tercet/ops.h"

/* Floats from the first element to just past the last. */
static size_t span_of(const tc_matrix *matrix) {
    return (matrix->rows - 1) * matrix->pitch + matrix->columns;
}

static tc_status check_matrix(const char *name, tc_matrix *matrix) {
    if (!matrix->pitch || matrix->rows == 1)
        matrix->pitch = matrix->columns;
    REQUIRE(matrix->buffer && matrix->rows && matrix->columns,
            "%s needs a buffer, rows and columns", name);
    REQUIRE(matrix->pitch >= matrix->columns, "the pitch of %s is less than its columns", name);
    /* Kernels index a little past the last row before they find it missing. */
    if (((double)matrix->rows + 256) * (double)matrix->pitch > INT32_MAX)
        return FAIL(TC_TOO_LARGE, "%s, with 256 more rows, would span over 2^31 floats", name);
    const size_t floats = matrix->buffer->bytes / sizeof(float);
    REQUIRE(matrix->offset <= floats && span_of(matrix) <= floats - matrix->offset,
            "%s does not lie within its buffer", name);
    return TC_OK;
}

static tc_status check_apart(const tc_matrix *input, const tc_matrix *output) {
    REQUIRE(input->buffer->device == output->buffer->device,
            "the matrices are on different devices");
    REQUIRE(input->buffer != output->buffer || input->offset + span_of(input) <= output->offset ||
                output->offset + span_of(output) <= input->offset,
            "the result overlaps an operand");
    return TC_OK;
}

static int rows_of(tc_matrix matrix) {
    return (int)(matrix.transposed ? matrix.columns : matrix.rows);
}

static int columns_of(tc_matrix matrix) {
    return (int)(matrix.transposed ? matrix.rows : matrix.columns);
}

static Matrix stored(tc_matrix matrix) {
    return (Matrix){{matrix.buffer, matrix.offset}, (int)matrix.pitch};
}

tc_status tc_matrix_multiply(float alpha, tc_matrix a, tc_matrix b, float beta, tc_matrix c) {
    TRY(check_matrix("A", &a));
    TRY(check_matrix("B", &b));
    TRY(check_matrix("C", &c));
    TRY(check_apart(&a, &c));
    TRY(check_apart(&b, &c));
    REQUIRE(columns_of(a) == rows_of(b) && rows_of(a) == rows_of(c) &&
                columns_of(b) == columns_of(c),
            "%d x %d times %d x %d is not %d x %d", rows_of(a), columns_of(a), rows_of(b),
            columns_of(b), rows_of(c), columns_of(c));

    /* A packed column is also a transposed row, and then the product reads along A's rows. */
    if (a.transposed && c.pitch == 1 && !c.transposed)
        c = (tc_matrix){c.buffer, 1, c.rows, c.rows, c.offset, true};

    /* C' = B' A' */
    const tc_matrix left = c.transposed ? b : a;
    const tc_matrix right = c.transposed ? a : b;
    Sequence sequence = {.device = c.buffer->device};
    matrix_add_product(&sequence, &(Product){.rows = (int)c.rows,
                                             .columns = (int)c.columns,
                                             .depth = columns_of(a),
                                             .a = stored(left),
                                             .b = stored(right),
                                             .c = stored(c),
                                             .a_is_transposed = left.transposed != c.transposed,
                                             .b_is_transposed = right.transposed != c.transposed,
                                             .scales = true,
                                             .alpha = alpha,
                                             .beta = beta,
                                             .clamp = NO_CLAMP});
    return sequence_run_like_before(&sequence);
}

tc_status tc_matrix_transpose(tc_matrix from, tc_matrix to) {
    TRY(check_matrix("the source", &from));
    TRY(check_matrix("the result", &to));
    TRY(check_apart(&from, &to));
    REQUIRE(!from.transposed && !to.transposed && from.rows == to.columns &&
                from.columns == to.rows,
            "the transpose of %zu x %zu is stored as %zu x %zu, and neither is marked transposed",
            from.rows, from.columns, from.columns, from.rows);
    Sequence sequence = {.device = to.buffer->device};
    matrix_add_reversed_transpose(&sequence, stored(from), 1, (int)from.rows, (int)from.columns,
                                  stored(to));
    return sequence_run_like_before(&sequence);
}
