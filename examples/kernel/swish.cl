#include "swish.h"

KERNEL(swish) {
    SPREAD (vector, ceiling(args.count, LANES)) {
        const int first = vector * LANES;
        const vf value = vf_load_first(x + first, args.count - first);
        const vf decay = vf_exp(vf_mul(vf_splat(-args.slope), value));
        vf_store_first(y + first, vf_div(value, vf_add(vf_splat(1.F), decay)), args.count - first);
    }
}
