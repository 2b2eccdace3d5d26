#include "cl/opencl/discovery.h"

#include <CL/cl_ext.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "cl/opencl/process.h"
#include "device/backend.h"
#include "device/grid.h"

enum {
    MOST_PLATFORMS = 16,
    DRIVER_LOCAL_BYTES = 128 /* NVIDIA keeps a few bytes of local memory for itself */
};

bool discovery_may_have_gpu(void) {
    glob_t nodes;
    const bool found = glob("/dev/{dri/renderD*,nvidiactl,kfd,mali*,kgsl*,galcore,dxg}", GLOB_BRACE,
                            NULL, &nodes) == 0;
    globfree(&nodes);
    return found;
}

static bool is_gpu_device(cl_device_id device) {
    cl_device_type type = 0;
    opencl.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

/* A platform that fails to answer has no devices for us; the others may. */
static int find_on_platforms(cl_device_id devices[OPENCL_MOST_DEVICES], int *count) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (opencl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (int p = 0; p < smaller((int)platform_count, MOST_PLATFORMS); p++) {
        cl_uint found = 0;
        if (opencl.clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, OPENCL_MOST_DEVICES - *count,
                                  devices + *count, &found) == CL_SUCCESS)
            *count = smaller(*count + (int)found, OPENCL_MOST_DEVICES);
    }
    return (int)platform_count;
}

tc_status discovery_find(cl_device_id devices[OPENCL_MOST_DEVICES], int *count) {
    cl_device_id found[OPENCL_MOST_DEVICES];
    int found_count = 0;
    SignalHandlers handlers;
    process_take_turn(&handlers);
    const int platforms = find_on_platforms(found, &found_count);
    process_end_turn(&handlers);
    if (!platforms)
        return FAIL(TC_UNAVAILABLE,
                    "OpenCL: no platform; install a driver, such as pocl-opencl-icd "
                    "for the processor, or the one from your GPU's maker");
    if (!found_count)
        return FAIL(TC_UNAVAILABLE,
                    "OpenCL: no device, though a driver is installed; check that it "
                    "suits this machine and that you may use the GPU");

    *count = 0;
    for (int gpus = 1; gpus >= 0; gpus--)
        for (int i = 0; i < found_count; i++)
            if (is_gpu_device(found[i]) == gpus)
                devices[(*count)++] = found[i];
    return TC_OK;
}

tc_status discovery_describe(cl_device_id device, int index, tc_device_info *info) {
    char name[1024];
    cl_uint units = 0;
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_NAME, name));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_MAX_COMPUTE_UNITS, units));
    *info = (tc_device_info){.backend = "opencl", .is_gpu = is_gpu_device(device)};
    info->threads = info->is_gpu ? 0 : (int)units;
    snprintf(info->id, sizeof info->id, "opencl:%d", index);
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, name);
    return TC_OK;
}

static int cpu_target(int lanes) {
#ifdef __aarch64__
    (void)lanes;
    return ON_CPU_32;
#else
    return lanes == 16 ? ON_CPU_32 : ON_CPU_16;
#endif
}

tc_status discovery_traits(cl_device_id device, bool is_gpu, int lanes, Traits *traits) {
    cl_uint units = 0;
    cl_uint width = 0;
    size_t items = 0;
    cl_ulong local_bytes = 0;
    cl_ulong largest_buffer = 0;
    cl_ulong memory = 0;
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_MAX_COMPUTE_UNITS, units));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, width));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, items));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest_buffer));
    TRY(OPENCL_DEVICE_INFO(device, CL_DEVICE_GLOBAL_MEM_SIZE, memory));

    if (!lanes)
        lanes = is_gpu ? GPU_LANES : larger(smaller((int)width, 16), 4);
    const bool gpu_shape = lanes == GPU_LANES;
    const cl_ulong most_local_bytes = gpu_shape ? 112 << 10 : 1 << 20;
    if (local_bytes > most_local_bytes)
        local_bytes = most_local_bytes;
    *traits = (Traits){.target = gpu_shape ? ON_GPU : cpu_target(lanes),
                       .lanes = lanes,
                       .bunch = gpu_shape ? GPU_BUNCH : 1,
                       .most_gangs = gpu_shape ? (int)(items / GPU_GANG_ITEMS) : 1,
                       .units = (int)units,
                       .scratch_floats = (int)((local_bytes - DRIVER_LOCAL_BYTES) / sizeof(float)),
                       .largest_buffer = largest_buffer,
                       .memory = memory};
    return TC_OK;
}

unsigned discovery_nvidia_architecture(cl_device_id device) {
    char version[1024] = "";
    cl_uint architecture = 0;
    opencl.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    if (strstr(version, " CUDA") && !strstr(version, "PoCL"))
        opencl.clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof architecture,
                               &architecture, NULL);
    return architecture;
}

/* NVIDIA's compiler takes inline PTX, and gets the limit on registers that the CUDA build has. */
void discovery_build_options(cl_device_id device, char options[OPENCL_OPTIONS_BYTES]) {
    const unsigned architecture = discovery_nvidia_architecture(device);
    snprintf(options, OPENCL_OPTIONS_BYTES, "-cl-std=CL1.2 -w -DNVIDIA_ARCHITECTURE=%u%s",
             architecture, architecture ? " -cl-nv-maxrregcount=128" : "");
}
