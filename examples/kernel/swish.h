/* y[i] = x[i] / (1 + exp(-slope * x[i])) */
#include "dialect/signature.h"

typedef struct {
    int count;
    float slope;
} swish_args;

typedef NoVariant swish_variant;

#define swish_BUFFERS(READS, WRITES) READS(float, x) WRITES(float, y)
#define swish_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(swish)
