/* The OpenCL backend: one in-order queue, and a recording is kernels with their arguments set. */
#include "device/backend.h"

#include <string.h>

#include "cl/opencl/discovery.h"
#include "cl/opencl/process.h"
#include "cl/opencl/programs.h"
#include "core/memory.h"
#include "core/threads.h"
#include "device/grid.h"

enum {
    WIDEST_VECTOR_BYTES = 64
};

typedef struct Session {
    Programs programs; /* with the device and its context */
    cl_command_queue queue;
    bool is_borrowed; /* the queue and its context are the caller's */
} Session;

typedef struct Recorded {
    cl_kernel kernel; /* NULL after the last */
    size_t items, group_items;
} Recorded;

static cl_command_queue queue_of(const tc_device *device) {
    return ((const Session *)device->state)->queue;
}

static tc_status opencl_list(int threads, tc_listener listener, tc_device_info *devices, int most,
                             int *count) {
    TRY(opencl_load());
    process_prepare(threads, listener);
    cl_device_id found[OPENCL_MOST_DEVICES];
    TRY(discovery_find(found, count));
    *count = smaller(*count, most);
    for (int i = 0; i < *count; i++)
        TRY(discovery_describe(found[i], i, &devices[i]));
    return TC_OK;
}

/* Makes the session, as yet without a context or a queue. */
static tc_status start_session(tc_device *device, cl_device_id id) {
    TRY(discovery_traits(id, device->info.is_gpu, device->trial.lanes, &device->traits));

    Session *session;
    TRY(ALLOCATE(session, 1));
    device->state = session;
    Programs *programs = &session->programs;
    *programs =
        (Programs){.device = id, .lanes = device->traits.lanes, .listener = device->listener};
    discovery_build_options(programs->device, programs->options);
    device->traits.shares_warps =
        device->traits.target == ON_GPU && discovery_nvidia_architecture(programs->device);
    return TC_OK;
}

static tc_status opencl_open(tc_device *device, int index) {
    cl_device_id found[OPENCL_MOST_DEVICES];
    int count = 0;
    TRY(discovery_find(found, &count));
    TRY(start_session(device, found[index]));
    Session *session = device->state;
    Programs *programs = &session->programs;
    OPENCL_CREATE(programs->context, clCreateContext, NULL, 1, &programs->device, NULL, NULL);
    OPENCL_CREATE(session->queue, clCreateCommandQueue, programs->context, programs->device, 0);
    return TC_OK;
}

static tc_status opencl_borrow_queue(tc_device *device, void *queue) {
    REQUIRE(queue, "there is no OpenCL queue");
    TRY(opencl_load());
    process_prepare(threads_available(), device->listener);
    cl_device_id id = NULL;
    cl_command_queue_properties properties = 0;
    TRY(OPENCL_INFO(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, id));
    TRY(OPENCL_INFO(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, properties));
    REQUIRE(!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            "the OpenCL queue must run its commands in order");
    TRY(discovery_describe(id, 0, &device->info));
    *strchr(device->info.id, ':') = '\0';

    TRY(start_session(device, id));
    Session *session = device->state;
    session->queue = queue;
    session->is_borrowed = true;
    return OPENCL_INFO(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, session->programs.context);
}

static void opencl_close(tc_device *device) {
    Session *session = device->state;
    if (session->queue)
        opencl.clFinish(session->queue);
    programs_release(&session->programs);
    if (!session->is_borrowed) {
        OPENCL_RELEASE(session->queue, clReleaseCommandQueue);
        OPENCL_RELEASE(session->programs.context, clReleaseContext);
    }
    memory_free(session);
}

static tc_status opencl_allocate(tc_device *device, size_t bytes, void **memory) {
    const Session *session = device->state;
    OPENCL_CREATE(*memory, clCreateBuffer, session->programs.context, CL_MEM_READ_WRITE, bytes,
                  NULL);
    return TC_OK;
}

static tc_status opencl_borrow_memory(tc_device *device, void *memory, size_t *bytes) {
    const Session *session = device->state;
    cl_context context = NULL;
    cl_mem_object_type type = 0;
    void *on_host = NULL;
    TRY(OPENCL_INFO(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, context));
    TRY(OPENCL_INFO(clGetMemObjectInfo, memory, CL_MEM_TYPE, type));
    TRY(OPENCL_INFO(clGetMemObjectInfo, memory, CL_MEM_HOST_PTR, on_host));
    REQUIRE(context == session->programs.context, "the memory is of another OpenCL context");
    REQUIRE(type == CL_MEM_OBJECT_BUFFER, "the memory is an OpenCL image, not a buffer");
    TRY(backend_check_alignment(on_host, WIDEST_VECTOR_BYTES));
    size_t size = 0;
    TRY(OPENCL_INFO(clGetMemObjectInfo, memory, CL_MEM_SIZE, size));
    *bytes = size;
    return TC_OK;
}

static void opencl_release(tc_device *device, void *memory) {
    (void)device;
    OPENCL_RELEASE(memory, clReleaseMemObject);
}

static tc_status opencl_fill(tc_device *device, void *memory, size_t offset, size_t words,
                             uint32_t word) {
    return OPENCL_CALL(clEnqueueFillBuffer, queue_of(device), memory, &word, sizeof word, offset,
                       words * sizeof word, 0, NULL, NULL);
}

static tc_status opencl_write(tc_device *device, void *memory, size_t offset, const void *from,
                              size_t bytes) {
    return OPENCL_CALL(clEnqueueWriteBuffer, queue_of(device), memory, CL_TRUE, offset, bytes, from,
                       0, NULL, NULL);
}

static tc_status opencl_read(tc_device *device, void *memory, size_t offset, void *to,
                             size_t bytes) {
    return OPENCL_CALL(clEnqueueReadBuffer, queue_of(device), memory, CL_TRUE, offset, bytes, to, 0,
                       NULL, NULL);
}

static tc_status set_arguments(cl_kernel kernel, const Launch *launch) {
    cl_uint index = 0;
    for (int i = 0; i < launch->kernel->buffer_count; i++) {
        const Slice slice = launch->slices[i];
        cl_mem memory = slice.buffer ? slice.buffer->memory : NULL;
        const cl_ulong offset = slice.buffer ? slice_bytes(slice) : 0;
        TRY(OPENCL_CALL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &memory));
        TRY(OPENCL_CALL(clSetKernelArg, kernel, index++, sizeof offset, &offset));
    }
    const size_t scratch_bytes = larger(launch->grid.scratch_floats, 4) * sizeof(float);
    TRY(OPENCL_CALL(clSetKernelArg, kernel, index++, launch->kernel->args_bytes, launch->args));
    return OPENCL_CALL(clSetKernelArg, kernel, index, scratch_bytes, NULL);
}

static tc_status record_launch(tc_device *device, const Launch *launch, Recorded *recorded) {
    Programs *programs = &((Session *)device->state)->programs;
    cl_program program;
    TRY(programs_get(programs, launch->kernel, launch->grid.variant, &program));
    OPENCL_CREATE(recorded->kernel, clCreateKernel, program, "entry");
    TRY(set_arguments(recorded->kernel, launch));

    /* A kernel that needs many registers allows smaller groups than its device does. */
    size_t most_items = 0;
    TRY(OPENCL_CALL(clGetKernelWorkGroupInfo, recorded->kernel, programs->device,
                    CL_KERNEL_WORK_GROUP_SIZE, sizeof most_items, &most_items, NULL));
    const size_t gang_items = device->traits.target == ON_GPU ? GPU_GANG_ITEMS : 1;
    recorded->group_items = gang_items * smaller(launch->gangs, (int)(most_items / gang_items));
    recorded->items = recorded->group_items * launch->grid.groups;
    return TC_OK;
}

static tc_status opencl_record(tc_device *device, const Launch *launches, int count,
                               void **recording) {
    Recorded *recorded;
    TRY(ALLOCATE(recorded, count + 1));
    *recording = recorded;
    for (int i = 0; i < count; i++)
        TRY(record_launch(device, &launches[i], &recorded[i]));
    return TC_OK;
}

static tc_status opencl_replay(tc_device *device, void *recording) {
    for (const Recorded *next = recording; next->kernel; next++)
        TRY(OPENCL_CALL(clEnqueueNDRangeKernel, queue_of(device), next->kernel, 1, NULL,
                        &next->items, &next->group_items, 0, NULL, NULL));
    return OPENCL_CALL(clFlush, queue_of(device));
}

static void opencl_forget(tc_device *device, void *recording) {
    (void)device;
    for (const Recorded *next = recording; next->kernel; next++)
        OPENCL_RELEASE(next->kernel, clReleaseKernel);
    memory_free(recording);
}

static tc_status opencl_wait(tc_device *device) {
    return OPENCL_CALL(clFinish, queue_of(device));
}

const Backend opencl_backend = {.name = "opencl",
                                .may_have_gpu = discovery_may_have_gpu,
                                .list = opencl_list,
                                .open = opencl_open,
                                .borrow_queue = opencl_borrow_queue,
                                .close = opencl_close,
                                .allocate = opencl_allocate,
                                .borrow_memory = opencl_borrow_memory,
                                .release = opencl_release,
                                .fill = opencl_fill,
                                .write = opencl_write,
                                .read = opencl_read,
                                .record = opencl_record,
                                .replay = opencl_replay,
                                .forget = opencl_forget,
                                .wait = opencl_wait};
