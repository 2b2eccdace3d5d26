/* Whether our threads and POCL's get in each other's way: matrix products on the two devices in
 * turn, beside the same products with each device left to itself. */
#include <stdio.h>
#include <stdlib.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/order.h"
#include "tercet/ops.h"

enum {
    LARGEST_SIDE = 1024,
    FLOATS = LARGEST_SIDE * LARGEST_SIDE,
    PRODUCTS_A_RUN = 20,
    RUNS = 15
};

typedef struct Stage {
    tc_device *device;
    tc_buffer *buffer;
} Stage;

static tc_status open_stage(const char *id, Stage *stage) {
    AUTO_FREE float *zeros = NULL;
    TRY(ALLOCATE(zeros, FLOATS));
    TRY(tc_device_open(&(tc_device_options){.id = id}, &stage->device));
    TRY(tc_buffer_create(stage->device, sizeof(float[2 * FLOATS]), &stage->buffer));
    return tc_buffer_write(stage->buffer, 0, zeros, sizeof(float[FLOATS]));
}

/* The median time of one product on each of the stages in turn. */
static tc_status time_turn(const Stage *stages, int count, size_t side, float *seconds) {
    float times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double start = clock_seconds();
        for (int i = 0; i < PRODUCTS_A_RUN * count; i++) {
            const Stage *stage = &stages[i % count];
            const tc_matrix input = {stage->buffer, side, side, 0, 0, false};
            const tc_matrix output = {stage->buffer, side, side, 0, FLOATS, false};
            TRY(tc_matrix_multiply(1, input, input, 0, output));
            TRY(tc_device_wait(stage->device));
        }
        times[run] = (float)(clock_seconds() - start) / PRODUCTS_A_RUN;
    }
    qsort(times, RUNS, sizeof *times, by_rising_float);
    *seconds = times[RUNS / 2];
    return TC_OK;
}

static tc_status compare(Stage stages[2]) {
    TRY(open_stage("simd", &stages[0]));
    TRY(open_stage("opencl", &stages[1]));
    puts("| Product | `simd` | `opencl` | In turn | Over their sum |\n"
         "| --- | --- | --- | --- | --- |");
    for (size_t side = LARGEST_SIDE / 4; side <= LARGEST_SIDE; side *= 2) {
        float apart[2];
        float together;
        TRY(time_turn(&stages[0], 1, side, &apart[0]));
        TRY(time_turn(&stages[1], 1, side, &apart[1]));
        TRY(time_turn(stages, 2, side, &together));
        printf("| %zu | %.0f us | %.0f us | %.0f us | %.2f |\n", side, apart[0] * 1e6,
               apart[1] * 1e6, together * 1e6, together / (apart[0] + apart[1]));
    }
    return TC_OK;
}

int main(void) {
    Stage stages[2] = {0};
    const tc_status status = compare(stages);
    if (status != TC_OK)
        fprintf(stderr, "%s\n", tc_error_message());
    for (int i = 0; i < 2; i++) {
        tc_buffer_destroy(stages[i].buffer);
        tc_device_close(stages[i].device);
    }
    return status != TC_OK;
}
