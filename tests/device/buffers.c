/* Buffers, and the public operations on them. */
#include <math.h>

#include "helpers.h"
#include "tercet/ops.h"

static tc_device *device;
static tc_buffer *buffer;

/* A = [1 2 3; 4 5 6], with a pitch of 4; then B = [1 0; 0 1; 1 1]; then room. */
static void set_up(void) {
    const float values[24] = {1, 2, 3, NAN, 4, 5, 6, NAN, 1, 0, 0, 1, 1, 1, NAN, NAN, NAN, NAN};
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .memory = 1000}, &device));
    ASSERT_OK(tc_buffer_create(device, sizeof values, &buffer));
    ASSERT_OK(tc_buffer_write(buffer, 0, values, sizeof values));
}

static void tear_down(void) {
    tc_buffer_destroy(buffer);
    tc_device_close(device);
}

TestSuite(buffers, .init = set_up, .fini = tear_down);

#define A ((tc_matrix){buffer, 2, 3, 4, 0, false})
#define B ((tc_matrix){buffer, 3, 2, 0, 8, false})
#define RESULT(rows, columns, transposed) ((tc_matrix){buffer, rows, columns, 0, 14, transposed})

static void assert_result(const float *expected, size_t count) {
    float found[10];
    ASSERT_OK(tc_buffer_read(buffer, 14 * sizeof(float), found, count * sizeof(float)));
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(found[i], expected[i], "[%zu] is %g", i, found[i]);
}

Test(buffers, multiply_with_pitches_transposes_and_scales) {
    ASSERT_OK(tc_matrix_multiply(1, A, B, 0, RESULT(2, 2, false)));
    assert_result((float[]){4, 5, 10, 11}, 4);
    ASSERT_OK(tc_matrix_multiply(2, A, B, -1, RESULT(2, 2, true)));
    assert_result((float[]){4, 15, 0, 11}, 4);
    for (int i = 0; i < 2; i++) /* the second call replays the first */
        ASSERT_OK(tc_matrix_multiply(1, A, B, 1, RESULT(2, 2, false)));
    assert_result((float[]){12, 25, 20, 33}, 4);

    tc_matrix turned = A;
    turned.transposed = true;
    ASSERT_OK(tc_matrix_multiply(1, A, turned, 0, RESULT(2, 2, false)));
    assert_result((float[]){14, 32, 32, 77}, 4);
    ASSERT_OK(tc_matrix_multiply(1, turned, A, 0, RESULT(3, 3, false)));
    assert_result((float[]){17, 22, 27, 22, 29, 36, 27, 36, 45}, 9);
    const tc_matrix column = {buffer, 2, 1, 4, 1, false}; /* A's second */
    ASSERT_OK(tc_matrix_multiply(1, turned, column, 0, RESULT(3, 1, false)));
    assert_result((float[]){22, 29, 36}, 3);
}

Test(buffers, transpose) {
    ASSERT_OK(tc_matrix_transpose(A, RESULT(3, 2, false)));
    assert_result((float[]){1, 4, 2, 5, 3, 6}, 6);
}

Test(buffers, bad_matrices_are_refused) {
    ASSERT_FAILS(tc_matrix_multiply(1, A, A, 0, RESULT(2, 3, false)), TC_INVALID,
                 "2 x 3 times 2 x 3");
    ASSERT_FAILS(tc_matrix_multiply(1, A, B, 0, RESULT(4, 4, false)), TC_INVALID,
                 "within its buffer");
    ASSERT_FAILS(tc_matrix_multiply(1, A, B, 0, RESULT(SIZE_MAX, 2, false)), TC_TOO_LARGE, "2^31");
    ASSERT_FAILS(tc_matrix_transpose(A, (tc_matrix){buffer, 3, 2, 0, 6, false}), TC_INVALID,
                 "overlaps");
    ASSERT_FAILS(tc_matrix_transpose(A, RESULT(2, 3, false)), TC_INVALID, "stored as 3 x 2");
}

Test(buffers, copies_stay_inside) {
    float value;
    ASSERT_FAILS(tc_buffer_read(buffer, 93, &value, 4), TC_INVALID, "within a buffer of 96");
    ASSERT_FAILS(tc_buffer_write(buffer, SIZE_MAX, &value, 4), TC_INVALID, "within");
}

Test(buffers, keep_to_the_memory_limit) {
    tc_buffer *first;
    tc_buffer *second;
    ASSERT_OK(tc_buffer_create(device, 900, &first));
    ASSERT_FAILS(tc_buffer_create(device, 900, &second), TC_OUT_OF_MEMORY, "has room for");
    cr_assert_null(second);
    tc_buffer_destroy(first);
    ASSERT_OK(tc_buffer_create(device, 900, &second));
    tc_buffer_destroy(second);
}
