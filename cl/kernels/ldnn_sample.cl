#include "kernels/ldnn_sample.h"

KERNEL(ldnn_sample) {
    SPREAD (index, args.spots) {
        GLOBAL const Spot *spot = spots + index;
        const int x = (spot->x >> args.level) - args.left;
        const int y = (spot->y >> args.level) - args.top;
        if (x < 0 || x >= args.width || y < 0 || y >= args.height || spot->row >= args.pool_size)
            continue;
        GLOBAL float *row = pool + (size_t)spot->row * args.pool_pitch;
        for (int k = 0; k < args.inputs; k += LANES)
            vf_store_first(row + k,
                           vf_gather(planes + y * args.plane_pitch + x, vi_load(offsets + k)),
                           args.inputs - k);
        store_once(row + args.inputs, (float)spot->answers[args.level]);
    }
}
