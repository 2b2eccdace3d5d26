#include "ops/store.h"

#include "core/memory.h"

static tc_status add_buffer(Store *store, size_t floats, const float *values) {
    tc_buffer **buffers = memory_resized(store->buffers, store->count + 1, sizeof(tc_buffer *));
    if (!buffers)
        return TC_OUT_OF_MEMORY;
    store->buffers = buffers;
    tc_buffer **buffer = &buffers[store->count];
    TRY(values ? tc_buffer_create(store->device, floats * sizeof *values, buffer)
               : buffer_create_zeroed(store->device, floats, buffer));
    store->count++;
    return values ? tc_buffer_write(*buffer, 0, values, floats * sizeof *values) : TC_OK;
}

Slice store_copy(Store *store, const float *values, size_t floats) {
    if (floats == 0 || store->status != TC_OK)
        return (Slice){0};
    store->status = add_buffer(store, floats, values);
    return (Slice){store->status == TC_OK ? store->buffers[store->count - 1] : NULL, 0};
}

Slice store_floats(Store *store, size_t floats) {
    return store_copy(store, NULL, floats);
}

void store_release(Store *store) {
    for (size_t i = 0; i < store->count; i++)
        tc_buffer_destroy(store->buffers[i]);
    memory_free(store->buffers);
    *store = (Store){.device = store->device};
}

tc_status slice_write(Slice slice, const void *from, size_t words) {
    return tc_buffer_write((tc_buffer *)slice.buffer, slice.offset * sizeof(float), from,
                           words * sizeof(float));
}

tc_status slice_read(Slice slice, void *to, size_t words) {
    return tc_buffer_read(slice.buffer, slice.offset * sizeof(float), to, words * sizeof(float));
}
