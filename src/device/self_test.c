#include "device/self_test.h"

#include "device/sequence.h"
#include "kernels/squares.h"

enum {
    SQUARES = 101
};

static tc_status compute_squares(tc_buffer *buffer, float squares[SQUARES]) {
    Sequence sequence = {.device = buffer->device};
    const Grid grid = {.variant = squares_kernel.variants, .groups = 2};
    const squares_args args = {.count = SQUARES};
    LAUNCH(&sequence, squares, grid, args, .output = {buffer, 0});
    TRY(sequence_run_once(&sequence));
    return tc_buffer_read(buffer, 0, squares, SQUARES * sizeof *squares);
}

tc_status self_test(tc_device *device) {
    float squares[SQUARES];
    tc_buffer *buffer;
    TRY(buffer_create_zeroed(device, SQUARES, &buffer));
    const tc_status status = compute_squares(buffer, squares);
    tc_buffer_destroy(buffer);
    TRY(status);
    for (int i = 0; i < SQUARES; i++)
        if (squares[i] != (float)(i * i))
            return FAIL(TC_DEVICE_FAILED, "%s (%s) gives %g for the square of %d", device->info.id,
                        device->info.name, (double)squares[i], i);
    return TC_OK;
}
