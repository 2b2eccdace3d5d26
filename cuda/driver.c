#include "cuda/driver.h"

#include <pthread.h>

#include "core/library.h"
#include "core/memory.h"

struct CudaFunctions cuda;
static bool is_loaded;

static void load(void) {
#define QUOTE(name) #name
#define CUDA_SYMBOL(name) {QUOTE(name), &cuda.name},
    const Symbol symbols[] = {CUDA_FUNCTIONS(CUDA_SYMBOL)};
    is_loaded = library_load("libcuda.so.1", symbols, COUNT_OF(symbols));
}

static const char *explain(CUresult code) {
    const char *text = NULL;
    cuda.cuGetErrorString(code, &text);
    return text ? text : "an unknown error";
}

tc_status cuda_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!library_can_load())
        return FAIL(TC_UNAVAILABLE, "CUDA: a program linked with -static cannot load a driver");
    pthread_once(&once, load);
    if (!is_loaded)
        return FAIL(TC_UNAVAILABLE,
                    "CUDA: no driver (libcuda.so.1); install NVIDIA's, for CUDA %d or later",
                    CUDA_VERSION / 1000);
    const CUresult code = cuda.cuInit(0);
    return code == CUDA_SUCCESS ? TC_OK : FAIL(TC_UNAVAILABLE, "CUDA: %s", explain(code));
}

tc_status cuda_check(const char *function, CUresult code) {
    if (code == CUDA_SUCCESS)
        return TC_OK;
    return FAIL(code == CUDA_ERROR_OUT_OF_MEMORY ? TC_OUT_OF_MEMORY : TC_DEVICE_FAILED,
                "CUDA: %s failed: %s", function, explain(code));
}
