/* The CUDA backend: the driver API, the device's primary context, and one stream. */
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
        devices[i] = (tc_device_info){.backend = "cuda", .is_gpu = true};
        snprintf(devices[i].id, sizeof devices[i].id, "cuda:%d", i);
        TRY(CUDA_CALL(cuDeviceGet, &handle, i));
        TRY(CUDA_CALL(cuDeviceGetName, devices[i].name, sizeof devices[i].name, handle));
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

static void cuda_close(tc_device *device) {
    Session *session = device->state;
    if (enter(device))
        cuda.cuStreamSynchronize(session->stream);
    modules_unload(&session->modules);
    CUDA_RELEASE(session->stream, cuStreamDestroy);
    if (session->context) {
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
    unsigned known_kind = 0;
    TRY(CUDA_CALL(cuPointerGetAttributes, 1,
                  &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_MEMORY_TYPE}, &(void *){&known_kind},
                  (uintptr_t)from));
    return known_kind ? cuda_wait(device) : TC_OK;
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
                              .close = cuda_close,
                              .allocate = cuda_allocate,
                              .release = cuda_release,
                              .fill = cuda_fill,
                              .write = cuda_write,
                              .read = cuda_read,
                              .record = cuda_record,
                              .replay = cuda_replay,
                              .forget = cuda_forget,
                              .wait = cuda_wait};
