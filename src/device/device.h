/* A device as the rest of the library sees it: what it can do, never which backend it is. */
#ifndef TERCET_DEVICE_DEVICE_H
#define TERCET_DEVICE_DEVICE_H

#include <sys/types.h>

#include "core/status.h"
#include "device/kernel.h"
#include "tercet/device.h"

/* What the first operand of vi_dot_bytes is. */
typedef enum ByteProduct {
    BYTES_WIDENED, /* unsigned, and the chip has no instruction for it */
    BYTES_UNSIGNED,
    BYTES_SIGNED
} ByteProduct;

typedef struct Traits {
    int target; /* ON_GPU, ON_CPU_32 or ON_CPU_16 */
    int lanes;
    int bunch;
    ByteProduct bytes;
    bool shares_warps;       /* tensor cores serve four gangs at once */
    int most_gangs;          /* in a group */
    int units;               /* cores or multiprocessors; results never depend on it */
    int scratch_floats;      /* for a group */
    int lone_scratch_floats; /* for the only group of a launch, where that is more */
    uint64_t largest_buffer; /* bytes */
    uint64_t memory;         /* bytes */
} Traits;

/* Kernels count floats in ints, and the host adds guard bands in a size_t. */
#define MOST_BUFFER_BYTES (SIZE_MAX > UINT32_MAX ? (size_t)INT32_MAX * sizeof(float) : SIZE_MAX / 2)

#define TRIAL_POISON 0x7fc0deadU /* a NaN */

/* Makes a device behave as another would, or watches it. For conformance and tests. */
typedef struct Trial {
    int lanes; /* where the backend can choose: 4, 8 or 16 for the CPU shape, 32 for the GPU's */
    int most_gangs;
    int scratch_floats;
    uint64_t largest_buffer;
    bool poisons;  /* new buffers are full of NaN; the SIMD backend watches scratch too */
    bool guards;   /* buffers lie between bands, which are checked when they are destroyed */
    int variation; /* above 0: take turns among the variants that would do, not the cheapest */
    void (*launched)(void *context, const Kernel *kernel, const Variant *variant);
    void *context;
} Trial;

struct tc_device {
    const struct Backend *backend;
    void *state;   /* the backend's own */
    pid_t process; /* that opened it */
    tc_device_info info;
    Traits traits;
    Trial trial;
    tc_listener listener;
    uint64_t bytes_held;
    uint64_t buffers_made;
    int broken_guards;
    struct Keepsakes *kept; /* see keepsakes.h */
};

struct tc_buffer {
    tc_device *device;
    void *memory;  /* the backend's handle */
    size_t origin; /* where the buffer starts in that memory, in bytes */
    size_t bytes;
    uint64_t serial;  /* unlike an address, never reused on one device */
    bool is_borrowed; /* the memory is the caller's */
};

/* A place in a buffer, counted in floats or other 4-byte words. */
typedef struct Slice {
    const tc_buffer *buffer;
    size_t offset;
} Slice;

static inline Slice slice_after(Slice slice, size_t words) {
    return (Slice){slice.buffer, slice.offset + words};
}

/* As tc_device_open, under a trial. */
tc_status device_open(const tc_device_options *given, const Trial *trial, tc_device **device);

/* Opens a device of the backend with that name, on the caller's queue or stream. */
tc_status device_borrow(const char *backend_name, void *queue, const tc_device_options *given,
                        tc_device **device);

/* Fails in a child of the process that started the device's driver. */
tc_status device_check_process(const tc_device *device);

/* The most bytes that one more buffer can have, and that all further ones can have together. */
uint64_t device_room_for_buffer(const tc_device *device);
uint64_t device_room(const tc_device *device);

/* `wanted`, or fewer floats if a workspace of that size would crowd the device. */
size_t device_workspace_floats(const tc_device *device, size_t wanted);

tc_status buffer_fill(const tc_buffer *buffer, uint32_t word);
tc_status buffer_create_zeroed(tc_device *device, size_t floats, tc_buffer **buffer);

#endif
