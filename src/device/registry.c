#include "device/backend.h"

extern const Backend cuda_backend, opencl_backend, simd_backend;

const Backend *const BACKENDS[BACKEND_COUNT] = {&cuda_backend, &opencl_backend, &simd_backend};
