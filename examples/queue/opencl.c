/* Has Tercet square a matrix on the program's own OpenCL queue, and in its own buffers. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include <tercet/tercet.h>

static void check(tc_status status) {
    if (status != TC_OK) {
        fprintf(stderr, "queue: %s\n", tc_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    cl_platform_id platform;
    cl_device_id id;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &id, NULL) != CL_SUCCESS) {
        fputs("queue: there is no OpenCL device\n", stderr);
        return EXIT_FAILURE;
    }
    float values[4] = {1, 2, 3, 4};
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, NULL);
    cl_mem input = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof values, NULL, NULL);
    cl_mem output = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);

    tc_device *device;
    tc_matrix a = {.rows = 2, .columns = 2};
    tc_matrix square = a;
    check(tc_device_from_opencl(queue, NULL, &device));
    check(tc_buffer_from_opencl(device, input, &a.buffer));
    check(tc_buffer_from_opencl(device, output, &square.buffer));

    /* These three take their turns on the one queue. */
    clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL);
    check(tc_matrix_multiply(1, a, a, 0, square));
    clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    tc_buffer_destroy(a.buffer);
    tc_buffer_destroy(square.buffer);
    tc_device_close(device);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
