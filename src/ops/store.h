/* Buffers that are made and released together. */
#ifndef TERCET_OPS_STORE_H
#define TERCET_OPS_STORE_H

#include "device/device.h"

/* Starts as {.device = device}. The first failure is kept in `status`, and no more is allocated. */
typedef struct Store {
    tc_device *device;
    tc_buffer **buffers;
    size_t count;
    tc_status status;
} Store;

/* A new buffer of zeros; an empty slice if `floats` is 0 or the store has failed. */
Slice store_floats(Store *store, size_t floats);

/* A new buffer with a copy of `floats` values. */
Slice store_copy(Store *store, const float *values, size_t floats);

void store_release(Store *store);

tc_status slice_write(Slice slice, const void *from, size_t words);
tc_status slice_read(Slice slice, void *to, size_t words);

#endif
