#include "kernels/squares.h"

KERNEL(squares) {
    SPREAD (vector, ceiling(args.count, LANES)) {
        const int first = vector * LANES;
        const vf i = vf_from_int(vi_count_from(first));
        vf_store_first(output + first, vf_mul(i, i), args.count - first);
    }
}
