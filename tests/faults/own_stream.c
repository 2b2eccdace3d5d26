/* Hands Tercet a CUDA stream and memory, failing each call in turn. They must be left as they were
 * lent: the mock driver aborts on anything that is released twice, or never. */
#include <err.h>
#include <stdlib.h>

#include "cuda/driver.h"
#include "kernels/squares.h"
#include "tercet/interop.h"
#include "tercet/kernel.h"

enum {
    COUNT = 40
};

static CUstream stream;

static tc_status borrow_and_square(void *memory) {
    tc_device *device;
    tc_buffer *buffer;
    TRY(tc_device_from_cuda(stream, NULL, &device));
    tc_status status = tc_buffer_from_cuda(device, memory, sizeof(float[COUNT]), &buffer);
    const tc_launch launch = {&squares_kernel, &(squares_args){COUNT}, {buffer}, .elements = COUNT};
    if (status == TC_OK)
        status = tc_kernel_launch(device, &launch, 1);
    tc_buffer_destroy(buffer);
    tc_device_close(device);
    return status;
}

static tc_status try_on(CUdeviceptr start) {
    char *memory = (char *)(uintptr_t)start; // NOLINT(performance-no-int-to-ptr): as CUDA's runtime
    _Alignas(16) float found[COUNT] = {0};
    TRY(borrow_and_square(memory));
    TRY(CUDA_CALL(cuMemcpyDtoHAsync, found, start, sizeof found, stream));
    TRY(CUDA_CALL(cuStreamSynchronize, stream));
    REQUIRE(found[COUNT - 1] == (COUNT - 1) * (COUNT - 1), "the caller's memory has no result");
    REQUIRE(borrow_and_square(memory + 4) == TC_INVALID, "crooked memory was taken");
    REQUIRE(borrow_and_square(found) == TC_INVALID, "the host's memory was taken");
    return fault_sweep(&(Sweep){.work = borrow_and_square, .context = memory}, &(long){0});
}

static tc_status lend(void) {
    CUdevice device = 0;
    CUcontext context = NULL;
    CUdeviceptr memory = 0;
    TRY(cuda_load());
    TRY(CUDA_CALL(cuDeviceGet, &device, 0));
    TRY(CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device));
    TRY(CUDA_CALL(cuCtxSetCurrent, context));
    TRY(CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_DEFAULT));
    TRY(CUDA_CALL(cuMemAlloc, &memory, sizeof(float[COUNT + 1])));
    TRY(try_on(memory));
    TRY(CUDA_CALL(cuMemFree, memory));
    TRY(CUDA_CALL(cuStreamDestroy, stream));
    return CUDA_CALL(cuDevicePrimaryCtxRelease, device);
}

int main(void) {
    if (lend() != TC_OK)
        errx(EXIT_FAILURE, "%s", tc_error_message());
    return EXIT_SUCCESS;
}
