/* The caller's own OpenCL queue and memory, and the host's own memory. */
#include "tercet/interop.h"

#include "cl/opencl/discovery.h"
#include "helpers.h"
#include "kernels/squares.h"
#include "support/sweep.h"
#include "tercet/kernel.h"

enum {
    COUNT = 96
};

static cl_device_id id;
static cl_context context;
static cl_command_queue queue;
static _Alignas(64) float on_host[COUNT + 1];

static cl_context make_context(void) {
    return opencl.clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
}

static cl_mem make_memory(cl_context owner, float *host) {
    return opencl.clCreateBuffer(owner, host ? CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE,
                                 sizeof(float[COUNT]), host, NULL);
}

static void set_up(void) {
    cl_device_id found[OPENCL_MOST_DEVICES];
    ASSERT_OK(opencl_load());
    ASSERT_OK(discovery_find(found, &(int){0}));
    id = found[0];
    context = make_context();
    queue = opencl.clCreateCommandQueue(context, id, 0, NULL);
}

static void tear_down(void) {
    cr_expect_eq(opencl.clReleaseCommandQueue(queue), CL_SUCCESS);
    cr_expect_eq(opencl.clReleaseContext(context), CL_SUCCESS);
}

TestSuite(own_queue, .init = set_up, .fini = tear_down);

static tc_status square_into(tc_device *device, tc_buffer *buffer, int count) {
    const tc_launch launch = {&squares_kernel, &(squares_args){count}, {buffer}, .elements = count};
    return tc_kernel_launch(device, &launch, 1);
}

static tc_status borrow_and_square(void *memory) {
    tc_device *device;
    tc_buffer *buffer;
    TRY(tc_device_from_opencl(queue, NULL, &device));
    tc_status status = tc_buffer_from_opencl(device, memory, &buffer);
    if (status == TC_OK)
        status = square_into(device, buffer, COUNT - 1);
    tc_buffer_destroy(buffer);
    tc_device_close(device);
    return status;
}

Test(own_queue, works_between_the_callers_commands_and_releases_nothing) {
    cl_mem memory = make_memory(context, NULL);
    opencl.clEnqueueFillBuffer(queue, memory, &(float){-1}, sizeof(float), 0, sizeof(float[COUNT]),
                               0, NULL, NULL);
    ASSERT_OK(borrow_and_square(memory));
    cr_assert_eq(opencl.clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof(float[COUNT]),
                                            on_host, 0, NULL, NULL),
                 CL_SUCCESS);
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(on_host[i], (float)(i < COUNT - 1 ? i * i : -1));
    cr_assert_eq(fault_live_resources(), 0);
    cr_assert_eq(opencl.clReleaseMemObject(memory), CL_SUCCESS);
}

Test(own_queue, survives_each_failed_call) {
    cl_mem memory = make_memory(context, NULL);
    cr_assert_gt(SWEEP(.work = borrow_and_square, .context = memory, .may_recover = true), 20);
    opencl.clReleaseMemObject(memory);
}

Test(own_queue, must_be_in_order) {
    tc_device *device;
    cl_command_queue unordered =
        opencl.clCreateCommandQueue(context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    ASSERT_FAILS(tc_device_from_opencl(unordered, NULL, &device), TC_INVALID, "in order");
    cr_assert_null(device);
    ASSERT_FAILS(tc_device_from_opencl(NULL, NULL, &device), TC_INVALID, "no OpenCL queue");
    opencl.clReleaseCommandQueue(unordered);
}

Test(own_queue, refuses_memory_that_it_cannot_use) {
    cl_context other = make_context();
    cl_mem foreign = make_memory(other, NULL);
    cl_mem crooked = make_memory(context, on_host + 1);
    ASSERT_FAILS(borrow_and_square(foreign), TC_INVALID, "another OpenCL context");
    ASSERT_FAILS(borrow_and_square(crooked), TC_INVALID, "multiple of 64");
    opencl.clReleaseMemObject(foreign);
    opencl.clReleaseMemObject(crooked);
    opencl.clReleaseContext(other);
}

Test(own_memory, is_worked_on_in_place) {
    tc_device *device;
    tc_buffer *buffer;
    ASSERT_OK(open_by_id("simd", &device));
    ASSERT_FAILS(tc_buffer_from_host(device, on_host + 1, 4, &buffer), TC_INVALID,
                 "multiple of 64");
    ASSERT_FAILS(tc_buffer_from_cuda(device, on_host, 4, &buffer), TC_INVALID,
                 "for cuda, not for simd");
    ASSERT_OK(tc_buffer_from_host(device, on_host, sizeof on_host, &buffer));
    ASSERT_OK(square_into(device, buffer, COUNT));
    tc_buffer_destroy(buffer);
    tc_device_close(device);
    cr_assert_eq(on_host[COUNT - 1], (COUNT - 1) * (COUNT - 1));
}
