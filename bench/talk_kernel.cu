/* A kernel of the talk's shape, as a peer for bench/detect.py: a block a patch, a thread for each
 * column and detector, the patch and the detectors in shared memory, and atomic counts. */
#include "talk.h"

__global__ void perceptrons(const unsigned char *patches, const TalkSet *given, int *counts) {
    __shared__ TalkSet set;
    __shared__ unsigned char pixels[TALK_SIDE * TALK_SIDE];
    if (threadIdx.y == 0) {
        for (int i = threadIdx.x; i < sizeof set / sizeof(int); i += TALK_PLACES)
            ((int *)&set)[i] = ((const int *)given)[i];
        for (int i = threadIdx.x; i < sizeof pixels; i += TALK_PLACES)
            pixels[i] = patches[blockIdx.x * sizeof pixels + i];
    }
    __syncthreads();

    const int d = threadIdx.y;
    int fired = 0;
    for (int y = 0; y < TALK_PLACES; y++) {
        float sum = 0;
#pragma unroll
        for (int tap = 0; tap < TALK_TAPS; tap++) {
            const unsigned char pixel = pixels[(y + tap / 4) * TALK_SIDE + threadIdx.x + tap % 4];
            if (pixel >= set.lows[d][tap] && pixel <= set.highs[d][tap])
                sum += set.weights[d][tap];
        }
        fired += sum > set.thresholds[d];
    }
    atomicAdd(&counts[blockIdx.x * TALK_DETECTORS + d], fired);
}

static struct {
    unsigned char *patches;
    TalkSet *set;
    int *counts;
    int count;
} held;

extern "C" int talk_upload(const unsigned char *patches, int count, const TalkSet *set) {
    const size_t bytes = (size_t)count * TALK_SIDE * TALK_SIDE;
    held.count = count;
    cudaMalloc(&held.patches, bytes);
    cudaMalloc(&held.set, sizeof *set);
    cudaMalloc(&held.counts, sizeof(int) * count * TALK_DETECTORS);
    cudaMemcpy(held.patches, patches, bytes, cudaMemcpyHostToDevice);
    return cudaMemcpy(held.set, set, sizeof *set, cudaMemcpyHostToDevice);
}

extern "C" void talk_launch(void) {
    cudaMemsetAsync(held.counts, 0, sizeof(int) * held.count * TALK_DETECTORS);
    perceptrons<<<held.count, dim3(TALK_PLACES, TALK_DETECTORS)>>>(held.patches, held.set,
                                                                   held.counts);
}

extern "C" int talk_wait(void) {
    return cudaDeviceSynchronize();
}

extern "C" int talk_download(int *counts) {
    return cudaMemcpy(counts, held.counts, sizeof(int) * held.count * TALK_DETECTORS,
                      cudaMemcpyDeviceToHost);
}
