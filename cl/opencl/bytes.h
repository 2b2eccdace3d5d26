/* The byte primitive in OpenCL C. Vectors of 32 and 64 bytes are clang's: OpenCL stops at 16. */
#if WIDTH == LANES && defined(__clang__)

typedef uchar Bytes __attribute__((ext_vector_type(4 * WIDTH)));
#define as_bytes(x) __builtin_astype(x, Bytes)

typedef struct {
    int low, span, weight;
} ByteRange;

FUNCTION ByteRange byte_range(int low, int high, int weight) {
    const ByteRange range = {four_times(low), four_times(high - low), four_times(weight)};
    return range;
}

FUNCTION vi vi_add_outside(vi sums, vi x, ByteRange range) {
    const Bytes above_low = as_bytes(x) - as_bytes(vi_splat(range.low));
    const Bytes added = as_bytes(sums) + as_bytes(vi_splat(range.weight));
    return __builtin_astype(above_low > as_bytes(vi_splat(range.span)) ? added : as_bytes(sums),
                            vi);
}

#else
#include "dialect/bytes_in_words.h"
#endif
