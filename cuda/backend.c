/* The CUDA backend: the driver API, and one stream, of the device's primary context unless the
 * caller gave it. */
#include "device/backend.h"

#include <stdio.h>
#include <unistd.h>

#include "core/memory.h"
#include "cuda/recording.h"
#include "device/grid.h"

typedef struct Session {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    bool is_borrowed; /* the stream and its context are the caller's */
    Module *modules;
} Session;

/* Another device, or the caller, may have changed this thread's context since the last call. */
static CUstream enter(const tc_device *device) {
    const Session *session = device->state;
    cuda.cuCtxSetCurrent(session->context);
    return session->stream;
}

static CUdeviceptr address(void *memory, size_t offset) {
    return (uintptr_t)memory + offset;
}

static bool cuda_may_have_gpu(void) {
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/nvmap", F_OK) == 0 || /* Jetson */
           access("/dev/dxg", F_OK) == 0;                                            /* WSL */
}

static tc_status describe(CUdevice handle, tc_device_info *info) {
    *info = (tc_device_info){.id = "cuda", .backend = "cuda", .is_gpu = true};
    return CUDA_CALL(cuDeviceGetName, info->name, sizeof info->name, handle);
}

static tc_status cuda_list(int threads, tc_listener listener, tc_device_info *devices, int most,
                           int *count) {
    (void)threads, (void)listener;
    TRY(cuda_load());
    TRY(CUDA_CALL(cuDeviceGetCount, count));
    if (*count == 0)
        return FAIL(TC_UNAVAILABLE, "CUDA: no device");
    *count = smaller(*count, most);
    for (int i = 0; i < *count; i++) {
        CUdevice handle = 0;
        TRY(CUDA_CALL(cuDeviceGet, &handle, i));
        TRY(describe(handle, &devices[i]));
        snprintf(devices[i].id, sizeof devices[i].id, "cuda:%d", i);
    }
    return TC_OK;
}

static tc_status read_traits(CUdevice handle, Traits *traits) {
    int units = 0;
    int threads = 0;
    int shared_bytes = 0;
    size_t free_bytes = 0;
    size_t all_bytes = 0;
    TRY(CUDA_CALL(cuDeviceGetAttribute, &units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle));
    TRY(CUDA_CALL(cuDeviceGetAttribute, &threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                  handle));
    TRY(CUDA_CALL(cuDeviceGetAttribute, &shared_bytes,
                  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, handle));
    TRY(CUDA_CALL(cuMemGetInfo, &free_bytes, &all_bytes));
    *traits = (Traits){.target = ON_GPU,
                       .lanes = GPU_LANES,
                       .bunch = GPU_BUNCH,
                       .bytes = BYTES_UNSIGNED,
                       .shares_warps = true,
                       .most_gangs = threads / GPU_GANG_ITEMS,
                       .units = units,
                       /* Leaves room for two groups on a multiprocessor. */
                       .scratch_floats = larger(shared_bytes / 2, 48 << 10) / (int)sizeof(float),
                       .lone_scratch_floats = shared_bytes / (int)sizeof(float),
                       .largest_buffer = free_bytes,
                       .memory = free_bytes};
    return TC_OK;
}

static tc_status cuda_open(tc_device *device, int index) {
    Session *session;
    TRY(ALLOCATE(session, 1));
    device->state = session;
    TRY(CUDA_CALL(cuDeviceGet, &session->device, index));
    CUDA_CREATE(cuDevicePrimaryCtxRetain, &session->context, session->device);
    enter(device);
    CUDA_CREATE(cuStreamCreate, &session->stream, CU_STREAM_NON_BLOCKING);
    return read_traits(session->device, &device->traits);
}

static tc_status cuda_borrow_queue(tc_device *device, void *stream) {
    TRY(cuda_load());
    CUcontext context = NULL;
    TRY(CUDA_CALL(cuStreamGetCtx, stream, &context));
    Session *session;
    TRY(ALLOCATE(session, 1));
    *session = (Session){.context = context, .stream = stream, .is_borrowed = true};
    device->state = session;
    enter(device);
    TRY(CUDA_CALL(cuCtxGetDevice, &session->device));
    TRY(describe(session->device, &device->info));
    return read_traits(session->device, &device->traits);
}

static void cuda_close(tc_device *device) {
    Session *session = device->state;
    if (enter(device) || session->is_borrowed)
        cuda.cuStreamSynchronize(session->stream);
    modules_unload(&session->modules);
    if (session->context && !session->is_borrowed) {
        CUDA_RELEASE(session->stream, cuStreamDestroy);
        cuda.cuDevicePrimaryCtxRelease(session->device);
        fault_count_resource(-1);
    }
    memory_free(session);
}

static tc_status cuda_allocate(tc_device *device, size_t bytes, void **memory) {
    CUdeviceptr start = 0;
    enter(device);
    CUDA_CREATE(cuMemAlloc, &start, bytes);
    *memory = (void *)(uintptr_t)start; // NOLINT(performance-no-int-to-ptr): only a handle here
    return TC_OK;
}

/* Pageable memory of the host is the one kind that the driver does not know. */
static tc_status is_known_to_driver(const void *memory, bool *is_known) {
    unsigned kind = 0;
    TRY(CUDA_CALL(cuPointerGetAttributes, 1,
                  &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_MEMORY_TYPE}, &(void *){&kind},
                  (uintptr_t)memory));
    *is_known = kind != 0;
    return TC_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the table's signature
static tc_status cuda_borrow_memory(tc_device *device, void *memory, size_t *bytes) {
    (void)bytes;
    bool is_known;
    enter(device);
    TRY(is_known_to_driver(memory, &is_known));
    REQUIRE(is_known, "the memory is the host's own, which CUDA cannot reach");
    return backend_check_alignment(memory, GPU_BUNCH * sizeof(float));
}

static void cuda_release(tc_device *device, void *memory) {
    cuda.cuStreamSynchronize(enter(device));
    CUDA_RELEASE(address(memory, 0), cuMemFree);
}

static tc_status cuda_wait(tc_device *device) {
    return CUDA_CALL(cuStreamSynchronize, enter(device));
}

static tc_status cuda_fill(tc_device *device, void *memory, size_t offset, size_t words,
                           uint32_t word) {
    return CUDA_CALL(cuMemsetD32Async, address(memory, offset), word, words, enter(device));
}

/* The driver has taken its own copy of pageable memory by the time it returns; only memory that
 * the caller has pinned is read later. */
static tc_status cuda_write(tc_device *device, void *memory, size_t offset, const void *from,
                            size_t bytes) {
    TRY(CUDA_CALL(cuMemcpyHtoDAsync, address(memory, offset), from, bytes, enter(device)));
    bool is_pinned;
    TRY(is_known_to_driver(from, &is_pinned));
    return is_pinned ? cuda_wait(device) : TC_OK;
}

static tc_status cuda_read(tc_device *device, void *memory, size_t offset, void *to, size_t bytes) {
    TRY(CUDA_CALL(cuMemcpyDtoHAsync, to, address(memory, offset), bytes, enter(device)));
    return cuda_wait(device);
}

static tc_status cuda_record(tc_device *device, const Launch *launches, int count, void **handle) {
    Session *session = device->state;
    Recording *recording = NULL;
    enter(device);
    const tc_status status = recording_create(&session->modules, launches, count,
                                              grid_scratch_limit(device, 1), &recording);
    *handle = recording;
    return status;
}

static tc_status cuda_replay(tc_device *device, void *recording) {
    return recording_replay(recording, enter(device));
}

static void cuda_forget(tc_device *device, void *recording) {
    enter(device);
    recording_destroy(recording);
}

const Backend cuda_backend = {.name = "cuda",
                              .may_have_gpu = cuda_may_have_gpu,
                              .list = cuda_list,
                              .open = cuda_open,
                              .borrow_queue = cuda_borrow_queue,
                              .close = cuda_close,
                              .allocate = cuda_allocate,
                              .borrow_memory = cuda_borrow_memory,
                              .release = cuda_release,
                              .fill = cuda_fill,
                              .write = cuda_write,
                              .read = cuda_read,
                              .record = cuda_record,
                              .replay = cuda_replay,
                              .forget = cuda_forget,
                              .wait = cuda_wait};
