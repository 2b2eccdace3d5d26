/* The OpenCL loader, opened at run time, and calls into it that fail with the call's name. */
#ifndef TERCET_OPENCL_DRIVER_H
#define TERCET_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "core/fault.h"
#include "core/status.h"

// clang-format off
#define OPENCL_FUNCTIONS(F)                                                                        \
    F(clGetPlatformIDs) F(clGetDeviceIDs) F(clGetDeviceInfo)                                       \
    F(clCreateContext) F(clReleaseContext) F(clCreateCommandQueue) F(clReleaseCommandQueue)        \
    F(clGetCommandQueueInfo) F(clCreateBuffer) F(clGetMemObjectInfo) F(clReleaseMemObject)         \
    F(clEnqueueFillBuffer) F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer)                          \
    F(clCreateProgramWithSource) F(clCreateProgramWithBinary) F(clBuildProgram)                    \
    F(clGetProgramInfo) F(clGetProgramBuildInfo) F(clReleaseProgram)                               \
    F(clCreateKernel) F(clGetKernelWorkGroupInfo) F(clSetKernelArg) F(clReleaseKernel)             \
    F(clEnqueueNDRangeKernel) F(clFlush) F(clFinish)
// clang-format on

#define OPENCL_POINTER(name) __typeof__(name) *name;
extern struct OpenclFunctions { OPENCL_FUNCTIONS(OPENCL_POINTER) } opencl;

tc_status opencl_load(void);
tc_status opencl_check(const char *function, cl_int code);

#define OPENCL_CALL(function, ...)                                                                 \
    opencl_check(#function, fault_strikes() ? CL_OUT_OF_RESOURCES : opencl.function(__VA_ARGS__))

/* For the calls that return a new object, and take the address of their error code last. */
#define OPENCL_CREATE(object, function, ...)                                                       \
    do {                                                                                           \
        cl_int code_ = CL_OUT_OF_RESOURCES;                                                        \
        (object) = fault_strikes() ? NULL : opencl.function(__VA_ARGS__, &code_);                  \
        TRY(opencl_check(#function, code_));                                                       \
        fault_count_resource(+1);                                                                  \
    } while (0)

#define OPENCL_RELEASE(object, function)                                                           \
    do {                                                                                           \
        if (object) {                                                                              \
            opencl.function(object);                                                               \
            fault_count_resource(-1);                                                              \
        }                                                                                          \
    } while (0)

#define OPENCL_INFO(function, object, name, variable)                                              \
    OPENCL_CALL(function, object, name, sizeof(variable), &(variable), NULL)
#define OPENCL_DEVICE_INFO(device, name, variable)                                                 \
    OPENCL_INFO(clGetDeviceInfo, device, name, variable)

#endif
