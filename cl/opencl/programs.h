/* Kernel variants built for one device: on demand, and kept on disk between runs. */
#ifndef TERCET_OPENCL_PROGRAMS_H
#define TERCET_OPENCL_PROGRAMS_H

#include "cl/opencl/discovery.h"
#include "device/device.h"

/* The owner sets the first five fields, and zeroes the rest. */
typedef struct Programs {
    cl_device_id device;
    cl_context context;
    int lanes;
    char options[OPENCL_OPTIONS_BYTES];
    tc_listener listener;

    bool has_announced;
    struct Built *built;
} Programs;

/* The program stays with `programs`. Its one kernel is named "entry". */
tc_status programs_get(Programs *programs, const Kernel *kernel, const Variant *variant,
                       cl_program *program);

void programs_release(Programs *programs);

#endif
