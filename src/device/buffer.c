/* Buffers: bounds and limits, and the poison and guard bands of a trial. */
#include "core/memory.h"
#include "device/backend.h"
#include "device/keepsakes.h"

enum {
    GUARD_WORDS = 1024
};

static size_t words_in(size_t bytes) {
    return (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

static tc_status allocate(tc_buffer *buffer) {
    tc_device *device = buffer->device;
    const size_t words = words_in(buffer->bytes + 2 * buffer->origin);
    TRY(device->backend->allocate(device, words * sizeof(uint32_t), &buffer->memory));
    device->bytes_held += buffer->bytes;
    if (device->trial.poisons || device->trial.guards)
        TRY(device->backend->fill(device, buffer->memory, 0, words, TRIAL_POISON));
    return TC_OK;
}

tc_status tc_buffer_create(tc_device *device, size_t bytes, tc_buffer **buffer) {
    REQUIRE(buffer, "there is nowhere to put the buffer");
    *buffer = NULL;
    REQUIRE(device && bytes > 0, "a buffer needs a device and at least one byte");
    TRY(device_check_process(device));
    if (bytes > device_room_for_buffer(device))
        return FAIL(TC_OUT_OF_MEMORY,
                    "%s has room for a buffer of %.4g MB, and %.4g MB are needed; it already holds "
                    "%.4g MB, of the %.4g MB of memory that it may use",
                    device->info.id, (double)device_room_for_buffer(device) / 1e6,
                    (double)bytes / 1e6, (double)device->bytes_held / 1e6,
                    (double)device->traits.memory / 1e6);

    TRY(ALLOCATE(*buffer, 1));
    **buffer = (tc_buffer){.device = device,
                           .origin = device->trial.guards ? GUARD_WORDS * sizeof(uint32_t) : 0,
                           .bytes = bytes,
                           .serial = ++device->buffers_made};
    const tc_status status = allocate(*buffer);
    if (status != TC_OK) {
        (*buffer)->origin = 0; /* its guards were never laid */
        tc_buffer_destroy(*buffer);
        *buffer = NULL;
    }
    return status;
}

tc_status buffer_fill(const tc_buffer *buffer, uint32_t word) {
    tc_device *device = buffer->device;
    return device->backend->fill(device, buffer->memory, buffer->origin, words_in(buffer->bytes),
                                 word);
}

tc_status buffer_create_zeroed(tc_device *device, size_t floats, tc_buffer **buffer) {
    *buffer = NULL;
    if (floats > SIZE_MAX / sizeof(float))
        return FAIL(TC_TOO_LARGE, "%zu floats cannot be addressed here", floats);
    TRY(tc_buffer_create(device, floats * sizeof(float), buffer));
    const tc_status status = buffer_fill(*buffer, 0);
    if (status != TC_OK) {
        tc_buffer_destroy(*buffer);
        *buffer = NULL;
    }
    return status;
}

static bool guard_is_whole(const tc_buffer *buffer, size_t offset) {
    uint32_t band[GUARD_WORDS];
    tc_device *device = buffer->device;
    if (device->backend->read(device, buffer->memory, offset, band, sizeof band) != TC_OK)
        return false;
    for (int i = 0; i < GUARD_WORDS; i++)
        if (band[i] != TRIAL_POISON)
            return false;
    return true;
}

void tc_buffer_destroy(tc_buffer *buffer) {
    if (buffer)
        keepsakes_forget_sequence(buffer->device);
    if (buffer && buffer->memory && !buffer->is_borrowed &&
        device_check_process(buffer->device) == TC_OK) {
        tc_device *device = buffer->device;
        const size_t end = buffer->origin + words_in(buffer->bytes) * sizeof(uint32_t);
        if (buffer->origin && !(guard_is_whole(buffer, 0) && guard_is_whole(buffer, end)))
            device->broken_guards++;
        device->backend->release(device, buffer->memory);
        device->bytes_held -= buffer->bytes;
    }
    memory_free(buffer);
}

static tc_status check_copy(const tc_buffer *buffer, size_t offset, const void *host,
                            size_t bytes) {
    REQUIRE(buffer && (host || !bytes), "a copy needs a buffer and host memory");
    REQUIRE(offset <= buffer->bytes && bytes <= buffer->bytes - offset,
            "%zu bytes from offset %zu do not lie within a buffer of %zu", bytes, offset,
            buffer->bytes);
    return device_check_process(buffer->device);
}

tc_status tc_buffer_write(tc_buffer *buffer, size_t offset, const void *from, size_t bytes) {
    TRY(check_copy(buffer, offset, from, bytes));
    tc_device *device = buffer->device;
    return bytes ? device->backend->write(device, buffer->memory, buffer->origin + offset, from,
                                          bytes)
                 : TC_OK;
}

tc_status tc_buffer_read(const tc_buffer *buffer, size_t offset, void *to, size_t bytes) {
    TRY(check_copy(buffer, offset, to, bytes));
    tc_device *device = buffer->device;
    return bytes ? device->backend->read(device, buffer->memory, buffer->origin + offset, to, bytes)
                 : TC_OK;
}
