#include "cl/opencl/driver.h"

#include <pthread.h>

#include "core/library.h"
#include "core/memory.h"

struct OpenclFunctions opencl;
static bool is_loaded;

static void load(void) {
#define OPENCL_SYMBOL(name) {#name, &opencl.name},
    const Symbol symbols[] = {OPENCL_FUNCTIONS(OPENCL_SYMBOL)};
    is_loaded = library_load("libOpenCL.so.1", symbols, COUNT_OF(symbols));
}

tc_status opencl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!library_can_load())
        return FAIL(TC_UNAVAILABLE, "OpenCL: a program linked with -static cannot load a driver");
    pthread_once(&once, load);
    return is_loaded ? TC_OK
                     : FAIL(TC_UNAVAILABLE, "OpenCL: no loader (libOpenCL.so.1, version 1.2 or "
                                            "later); install ocl-icd-libopencl1 and a driver");
}

tc_status opencl_check(const char *function, cl_int code) {
    if (code == CL_SUCCESS)
        return TC_OK;
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return FAIL(TC_OUT_OF_MEMORY, "OpenCL: %s ran out of memory", function);
    return FAIL(TC_DEVICE_FAILED, "OpenCL: %s failed with error %d", function, code);
}
