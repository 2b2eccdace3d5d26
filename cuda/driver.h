/* NVIDIA's driver, opened at run time, and calls into it that fail with the call's name. */
#ifndef TERCET_CUDA_DRIVER_H
#define TERCET_CUDA_DRIVER_H

#include <cuda.h>

#include "core/fault.h"
#include "core/status.h"

/* cuda.h turns several of these names into those of their current versions. */
// clang-format off
#define CUDA_FUNCTIONS(F)                                                                          \
    F(cuInit) F(cuGetErrorString) F(cuDeviceGetCount) F(cuDeviceGet) F(cuDeviceGetName)            \
    F(cuDeviceGetAttribute) F(cuDevicePrimaryCtxRetain) F(cuDevicePrimaryCtxRelease)               \
    F(cuCtxSetCurrent) F(cuStreamCreate) F(cuStreamSynchronize) F(cuStreamDestroy)                 \
    F(cuStreamGetCtx) F(cuCtxGetDevice) F(cuMemGetInfo) F(cuMemAlloc) F(cuMemFree)                 \
    F(cuMemsetD32Async) F(cuMemcpyHtoDAsync) F(cuMemcpyDtoHAsync) F(cuPointerGetAttributes)        \
    F(cuModuleLoadData) F(cuModuleGetFunction) F(cuModuleUnload) F(cuFuncSetAttribute)             \
    F(cuLaunchKernel) F(cuGraphCreate) F(cuGraphAddKernelNode) F(cuGraphInstantiateWithFlags)      \
    F(cuGraphAddDependencies) F(cuFuncGetAttribute)                                                \
    F(cuGraphLaunch) F(cuGraphExecDestroy) F(cuGraphDestroy)
// clang-format on

#define CUDA_POINTER(name) __typeof__(name) *name;
extern struct CudaFunctions { CUDA_FUNCTIONS(CUDA_POINTER) } cuda;

/* Loads the driver and starts it. */
tc_status cuda_load(void);
tc_status cuda_check(const char *function, CUresult code);

#define CUDA_CALL(function, ...)                                                                   \
    cuda_check(#function, fault_strikes() ? CUDA_ERROR_UNKNOWN : cuda.function(__VA_ARGS__))

#define CUDA_CREATE(function, ...)                                                                 \
    do {                                                                                           \
        TRY(CUDA_CALL(function, __VA_ARGS__));                                                     \
        fault_count_resource(+1);                                                                  \
    } while (0)

#define CUDA_RELEASE(object, function)                                                             \
    do {                                                                                           \
        if (object) {                                                                              \
            cuda.function(object);                                                                 \
            fault_count_resource(-1);                                                              \
        }                                                                                          \
    } while (0)

#endif
