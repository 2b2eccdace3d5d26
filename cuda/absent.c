/* Stands in for the CUDA backend in a build made without nvcc. */
#include "device/backend.h"

static bool never(void) {
    return false;
}

static tc_status refuse(void) {
    return FAIL(TC_UNAVAILABLE,
                "CUDA: not in this build; install the CUDA toolkit and build again, "
                "or use NVIDIA's OpenCL");
}

static tc_status list_none(int threads, tc_listener listener, tc_device_info *devices, int most,
                           int *count) {
    (void)threads, (void)listener, (void)devices, (void)most;
    *count = 0;
    return refuse();
}

static tc_status borrow_none(tc_device *device, void *queue) {
    (void)device, (void)queue;
    return refuse();
}

const Backend cuda_backend = {
    .name = "cuda", .may_have_gpu = never, .list = list_none, .borrow_queue = borrow_none};
