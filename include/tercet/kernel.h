/* Launching kernels of your own.
 *
 * CMake's tercet_add_kernels builds NAME.cl for every backend, and its header NAME.h declares
 * `const tc_kernel NAME_kernel`. docs/dialect.md says how to write both. */
#ifndef TERCET_KERNEL_H
#define TERCET_KERNEL_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_KERNEL_MOST_BUFFERS = 8
};

typedef struct tc_kernel tc_kernel;

/* Zero in any field after `buffers` means its default. */
typedef struct tc_launch {
    const tc_kernel *kernel;
    const void *args; /* its NAME_args, which are copied */
    /* In the order of NAME_BUFFERS. Tercet cannot tell how far a kernel reaches into them. */
    tc_buffer *buffers[TC_KERNEL_MOST_BUFFERS];
    size_t offsets[TC_KERNEL_MOST_BUFFERS]; /* floats, or other 4-byte words, to pass over */

    /* Give one of these: the elements whose vectors the kernel shares out with SPREAD, or the
     * number of groups. */
    size_t elements;
    int groups;

    int scratch;         /* floats for each group */
    const char *variant; /* a label; by default the first that is built for the device */
} tc_launch;

/* Runs the launches as if in order, and may return before they are done. Repeating the latest call
 * costs least: it is replayed as one OpenMP region or one CUDA graph. */
tc_status tc_kernel_launch(tc_device *device, const tc_launch *launches, size_t count);

/* A variant as a device would run it, from which to work out `groups` and `scratch`. */
typedef struct tc_variant {
    const char *label;
    const void *values; /* its NAME_variant */
    int lanes;
    int gangs;        /* the most in a group */
    int most_scratch; /* floats for a group */
} tc_variant;

/* `label` may be NULL, as in a launch. Fails with TC_UNAVAILABLE if the kernel has no such variant
 * for this kind of device. */
tc_status tc_kernel_variant(const tc_device *device, const tc_kernel *kernel, const char *label,
                            tc_variant *variant);

#ifdef __cplusplus
}
#endif
#endif
