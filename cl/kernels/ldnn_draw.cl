#include "kernels/ldnn_draw.h"

KERNEL(ldnn_draw) {
    const int first = step->first_image;
    SPREAD (item, args.samples * args.spans) {
        const int sample = item / args.spans;
        const int left = item % args.spans * args.span;
        GLOBAL const float *from = pool + (size_t)((first + sample) % args.pool_size) * args.pitch;
        for (int k = left; k < left + args.span; k += LANES)
            vf_store(batch + sample * args.pitch + k,
                     vf_madd(vf_load(from + k), vf_load(scales + k), vf_load(shifts + k)));
    }
}
