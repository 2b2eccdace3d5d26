/* Devices, and the memory on them.
 *
 * A device and everything made on it belong to one thread at a time; separate devices may be used
 * from separate threads. Destroy what was made on a device before closing it. Work on one device
 * runs in the order it was asked for. */
#ifndef TERCET_DEVICE_H
#define TERCET_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tercet/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tc_device tc_device;
typedef struct tc_buffer tc_buffer;

typedef struct tc_device_info {
    char id[32];         /* what opens it, such as "simd:avx2" or "cuda:0" */
    const char *backend; /* "simd", "opencl" or "cuda" */
    char name[128];      /* as its maker calls it */
    bool is_gpu;
    int threads; /* processor threads that it uses; 0 on a GPU */
} tc_device_info;

/* Calls `found` once for each device, a backend's best first. This loads every installed driver.
 * A backend without devices is no failure: the listener hears why it has none. */
tc_status tc_device_list(void (*found)(void *context, const tc_device_info *device), void *context,
                         tc_listener listener);

/* Zero in any field means its default. */
typedef struct tc_device_options {
    /* "auto" (the default), "simd", "opencl" or "cuda", or an id from tc_device_list. */
    const char *id;
    /* Processor threads. The default is the least of the affinity mask and the cgroup quota. */
    int threads;
    /* About how many multiply-adds the job has. "auto" starts a GPU's driver only for a job that
     * repays the wait, and takes 0 to be a long one. */
    double work;
    /* The most bytes to hold on the device at once. Larger jobs are split. */
    uint64_t memory;
    tc_listener listener;
} tc_device_options;

/* `options` may be NULL. Fails with TC_UNAVAILABLE if the device named is absent. */
tc_status tc_device_open(const tc_device_options *options, tc_device **device);
void tc_device_close(tc_device *device);

/* Valid until the device is closed. */
const tc_device_info *tc_device_describe(const tc_device *device);

/* Returns when all work asked of the device is done. */
tc_status tc_device_wait(tc_device *device);

/* A new buffer's contents are undefined. */
tc_status tc_buffer_create(tc_device *device, size_t bytes, tc_buffer **buffer);
void tc_buffer_destroy(tc_buffer *buffer);

/* Both take their turn after earlier work, and are done with the host's memory on return.
 * Offsets are in bytes. */
tc_status tc_buffer_write(tc_buffer *buffer, size_t offset, const void *from, size_t bytes);
tc_status tc_buffer_read(const tc_buffer *buffer, size_t offset, void *to, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
