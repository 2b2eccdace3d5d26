/* The end of every convolution: bias, clamp, pooling and routes. */
#ifndef TERCET_KERNELS_PARTS_FINISH_CL
#define TERCET_KERNELS_PARTS_FINISH_CL

#include "kernels/parts/convolution.h"
#include "kernels/parts/map.cl"
#include "kernels/parts/route.cl"

typedef struct {
    GLOBAL const float *input;
    GLOBAL const float *weights;
    GLOBAL float *output;
    GLOBAL float *routes;
} Operands;

FUNCTION void store_output(Convolution conv, Operands operands, int at, vf value, vf route) {
    vf_store(operands.output + at, vf_clamp(value, conv.low, conv.high));
    if (conv.keeps_routes)
        vf_store(operands.routes + at, route_through_clamp(route, value, conv.low, conv.high));
}

/* `window` holds the 2 x 2 sums whose top left corner is at (x, y), both even. */
FUNCTION void finish_window(Convolution conv, Operands operands, int image, int y, int x,
                            int channel, const vf window[4], vf bias) {
    if (!conv.pools) {
        UNROLLED (place, 4)
            if (y + place / 2 < conv.height && x + place % 2 < conv.width)
                store_output(conv, operands,
                             map_at(conv.out, image, y + place / 2, x + place % 2) + channel,
                             vf_add(window[place], bias), vf_zero());
    } else if (y < conv.height && x < conv.width) {
        const vf largest = vf_max(vf_max(window[0], window[1]), vf_max(window[2], window[3]));
        vf route = vf_splat(3.F);
        if (conv.keeps_routes)
            UNROLLED (i, 3)
                route =
                    vf_select(vf_equal(window[2 - i], largest), vf_splat(2.F - (float)i), route);
        store_output(conv, operands, map_at(conv.out, image, y >> 1, x >> 1) + channel,
                     vf_add(largest, bias), route);
    }
}

#endif
