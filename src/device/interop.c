/* Devices and buffers made from the caller's own. */
#include "tercet/interop.h"

#include <string.h>

#include "core/memory.h"
#include "device/backend.h"

static tc_status borrow_memory(tc_device *device, const char *backend, void *memory, size_t bytes,
                               tc_buffer **buffer) {
    REQUIRE(buffer, "there is nowhere to put the buffer");
    *buffer = NULL;
    REQUIRE(device && memory, "a buffer needs a device and memory");
    REQUIRE(strcmp(device->backend->name, backend) == 0, "this memory is for %s, not for %s",
            backend, device->info.id);
    TRY(device_check_process(device));
    TRY(device->backend->borrow_memory(device, memory, &bytes));
    REQUIRE(bytes > 0, "a buffer needs at least one byte");
    if (bytes > MOST_BUFFER_BYTES)
        return FAIL(TC_TOO_LARGE, "a buffer must hold fewer than 2^31 floats");
    TRY(ALLOCATE(*buffer, 1));
    **buffer = (tc_buffer){.device = device,
                           .memory = memory,
                           .bytes = bytes,
                           .serial = ++device->buffers_made,
                           .is_borrowed = true};
    return TC_OK;
}

tc_status tc_device_from_opencl(struct _cl_command_queue *queue, const tc_device_options *options,
                                tc_device **device) {
    return device_borrow("opencl", queue, options, device);
}

tc_status tc_device_from_cuda(struct CUstream_st *stream, const tc_device_options *options,
                              tc_device **device) {
    return device_borrow("cuda", stream, options, device);
}

tc_status tc_buffer_from_opencl(tc_device *device, struct _cl_mem *memory, tc_buffer **buffer) {
    return borrow_memory(device, "opencl", memory, 0, buffer);
}

tc_status tc_buffer_from_cuda(tc_device *device, void *memory, size_t bytes, tc_buffer **buffer) {
    return borrow_memory(device, "cuda", memory, bytes, buffer);
}

tc_status tc_buffer_from_host(tc_device *device, void *memory, size_t bytes, tc_buffer **buffer) {
    return borrow_memory(device, "simd", memory, bytes, buffer);
}
