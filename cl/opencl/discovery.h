/* The OpenCL devices of all platforms, and what each can do. */
#ifndef TERCET_OPENCL_DISCOVERY_H
#define TERCET_OPENCL_DISCOVERY_H

#include "cl/opencl/driver.h"
#include "device/device.h"

enum {
    OPENCL_MOST_DEVICES = 32,
    OPENCL_OPTIONS_BYTES = 128
};

bool discovery_may_have_gpu(void);

/* GPUs come first, whichever platform they are on. */
tc_status discovery_find(cl_device_id devices[OPENCL_MOST_DEVICES], int *count);

tc_status discovery_describe(cl_device_id device, int index, tc_device_info *info);

/* `lanes` is 0 for the device's own shape and width. */
tc_status discovery_traits(cl_device_id device, bool is_gpu, int lanes, Traits *traits);

/* The major compute capability, or 0 under any other driver. */
unsigned discovery_nvidia_architecture(cl_device_id device);

void discovery_build_options(cl_device_id device, char options[OPENCL_OPTIONS_BYTES]);

#endif
