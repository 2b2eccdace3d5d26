/* What a backend implements. The device layer checks arguments and bounds before it calls. */
#ifndef TERCET_DEVICE_BACKEND_H
#define TERCET_DEVICE_BACKEND_H

#include "device/device.h"
#include "device/sequence.h"

enum {
    GPU_LANES = 32,
    GPU_BUNCH = 4,
    GPU_GANG_ITEMS = 8 /* work-items or threads in a gang */
};

typedef struct Backend {
    const char *name;

    /* Whether the machine may have one of its GPUs, judged without loading a driver. NULL for a
     * backend that has no driver; only such a one works after a fork. */
    bool (*may_have_gpu)(void);

    /* Describes its devices, best first. TC_UNAVAILABLE says why there are none. */
    tc_status (*list)(int threads, tc_listener listener, tc_device_info *devices, int most,
                      int *count);

    /* Opens the device at that place in the list, filling in its state and traits. `close` follows
     * even a failure, if the state was set. */
    tc_status (*open)(tc_device *device, int index);
    /* The same on a queue that stays the caller's, filling in the device's info too. */
    tc_status (*borrow_queue)(tc_device *device, void *queue);
    void (*close)(tc_device *device);

    tc_status (*allocate)(tc_device *device, size_t bytes, void **memory);
    /* Checks that the caller's memory will do as a handle. Sets `bytes` if the memory knows them.
     */
    tc_status (*borrow_memory)(tc_device *device, void *memory, size_t *bytes);
    void (*release)(tc_device *device, void *memory);
    tc_status (*fill)(tc_device *device, void *memory, size_t offset, size_t words, uint32_t word);
    tc_status (*write)(tc_device *device, void *memory, size_t offset, const void *from,
                       size_t bytes);
    tc_status (*read)(tc_device *device, void *memory, size_t offset, void *to, size_t bytes);

    /* The launches outlive their recording. `forget` follows even a failure, if it was set. */
    tc_status (*record)(tc_device *device, const Launch *launches, int count, void **recording);
    tc_status (*replay)(tc_device *device, void *recording);
    void (*forget)(tc_device *device, void *recording);

    tc_status (*wait)(tc_device *device);
} Backend;

/* The backends in the order that "auto" tries them. The last needs no driver. */
enum {
    BACKEND_COUNT = 3
};
extern const Backend *const BACKENDS[BACKEND_COUNT];

static inline tc_status backend_check_alignment(const void *memory, int bytes) {
    REQUIRE((uintptr_t)memory % bytes == 0, "the memory must start at a multiple of %d bytes",
            bytes);
    return TC_OK;
}

/* Where a launch's slice starts in its buffer's memory. */
static inline size_t slice_bytes(Slice slice) {
    return slice.buffer->origin + slice.offset * sizeof(float);
}

#endif
