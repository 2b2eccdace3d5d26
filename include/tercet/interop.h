/* Running Tercet on a queue or stream, and on memory, that the caller already has.
 *
 * Tercet borrows what it is handed, and never releases it: each must outlive the device or buffer
 * made from it. Tercet's work takes its turn among the caller's own on that queue or stream, so
 * neither side need wait for the other. Nothing here needs OpenCL's or CUDA's headers. */
#ifndef TERCET_INTEROP_H
#define TERCET_INTEROP_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

struct _cl_command_queue; /* what a cl_command_queue points to */
struct _cl_mem;           /* a cl_mem */
struct CUstream_st;       /* a cudaStream_t or a CUstream */

/* Of the `options`, which may be NULL, only `memory` and `listener` count. The device's id is
 * "opencl" or "cuda". Opening waits for the work that is already there. */

/* The queue must run its commands in order. */
tc_status tc_device_from_opencl(struct _cl_command_queue *queue, const tc_device_options *options,
                                tc_device **device);

/* NULL is the default stream of the current context. Every call on the device makes the stream's
 * context the thread's current one. */
tc_status tc_device_from_cuda(struct CUstream_st *stream, const tc_device_options *options,
                              tc_device **device);

/* Borrowed buffers do not count towards the device's limit on memory. Tercet takes two buffers to
 * be apart, so one call must not be given two that share memory. */

/* The whole of a buffer or sub-buffer of the queue's context. If it uses the host's memory, that
 * starts at a multiple of 64 bytes. */
tc_status tc_buffer_from_opencl(tc_device *device, struct _cl_mem *memory, tc_buffer **buffer);

/* Memory that the stream's kernels can reach, from a multiple of 16 bytes. */
tc_status tc_buffer_from_cuda(tc_device *device, void *memory, size_t bytes, tc_buffer **buffer);

/* For a simd device: the host's own memory, from a multiple of 64 bytes. */
tc_status tc_buffer_from_host(tc_device *device, void *memory, size_t bytes, tc_buffer **buffer);

#ifdef __cplusplus
}
#endif
#endif
