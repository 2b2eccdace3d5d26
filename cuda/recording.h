/* Launches on a CUDA device. They go out one by one the first time, and as a graph after that. */
#ifndef TERCET_CUDA_RECORDING_H
#define TERCET_CUDA_RECORDING_H

#include "cuda/driver.h"
#include "device/sequence.h"

typedef struct Recording Recording;

/* The kernels loaded so far, as a list that starts empty. */
typedef struct Module Module;
void modules_unload(Module **modules);

tc_status recording_create(Module **modules, const Launch *launches, int count,
                           int most_scratch_floats, Recording **recording);
tc_status recording_replay(Recording *recording, CUstream stream);
void recording_destroy(Recording *recording);

#endif
