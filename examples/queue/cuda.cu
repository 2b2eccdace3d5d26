/* Has Tercet square a matrix on the program's own CUDA stream, and in its own memory.
 * Build: nvcc cuda.cu $(pkg-config --cflags --libs tercet) */
#include <stdio.h>
#include <stdlib.h>

#include <tercet/tercet.h>

static void check(tc_status status) {
    if (status != TC_OK) {
        fprintf(stderr, "queue: %s\n", tc_error_message());
        exit(EXIT_FAILURE);
    }
}

int main() {
    float values[4] = {1, 2, 3, 4};
    cudaStream_t stream;
    float *input, *output;
    if (cudaStreamCreate(&stream) || cudaMalloc(&input, sizeof values) ||
        cudaMalloc(&output, sizeof values)) {
        fprintf(stderr, "queue: %s\n", cudaGetErrorString(cudaGetLastError()));
        return EXIT_FAILURE;
    }

    tc_device *device;
    tc_matrix a = {nullptr, 2, 2};
    tc_matrix square = a;
    check(tc_device_from_cuda(stream, nullptr, &device));
    check(tc_buffer_from_cuda(device, input, sizeof values, &a.buffer));
    check(tc_buffer_from_cuda(device, output, sizeof values, &square.buffer));

    cudaMemcpyAsync(input, values, sizeof values, cudaMemcpyHostToDevice, stream);
    check(tc_matrix_multiply(1, a, a, 0, square));
    cudaMemcpyAsync(values, output, sizeof values, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    tc_buffer_destroy(a.buffer);
    tc_buffer_destroy(square.buffer);
    tc_device_close(device);
    cudaFree(input);
    cudaFree(output);
    cudaStreamDestroy(stream);
}
