/* Stands in for the CUDA backend in a build made without nvcc. */
#include "device/backend.h"

static bool never(void) {
    return false;
}

static tc_status refuse(int threads, tc_listener listener, tc_device_info *devices, int most,
                        int *count) {
    (void)threads, (void)listener, (void)devices, (void)most;
    *count = 0;
    return FAIL(TC_UNAVAILABLE,
                "CUDA: not in this build; install the CUDA toolkit and build again, "
                "or use NVIDIA's OpenCL");
}

const Backend cuda_backend = {.name = "cuda", .may_have_gpu = never, .list = refuse};
