#include "kernels/parts/map.cl"
#include "kernels/parts/route.cl"
#include "kernels/pool.h"

FUNCTION vf pool_window(Pooling pooling, GLOBAL const float *corner, int lanes, vf *route) {
    vf largest = vf_load_first(corner, lanes);
    vf sum = vf_zero();
    *route = vf_zero();
    for (int y = 0; y < pooling.window_height; y++)
        for (int x = 0; x < pooling.window_width; x++) {
            const vf value =
                vf_load_first(corner + y * pooling.in.row + x * pooling.in.pixel, lanes);
            const vf place = vf_splat((float)(y * pooling.window_width + x));
            *route = vf_select(vf_less(largest, value), place, *route);
            largest = vf_max(largest, value);
            sum = vf_add(sum, value);
        }
    return pooling.averages ? vf_mul(sum, vf_splat(pooling.share)) : largest;
}

KERNEL(pool) {
    const Pooling pooling = args.pooling;
    SPREAD (item, args.strips.count) {
        const Strip strip = strip_at(args.strips, item);
        for (int x = strip.left; x < strip.right; x++) {
            const int from =
                map_at(pooling.in, strip.image, strip.y * pooling.stride, x * pooling.stride);
            const int to = map_at(pooling.out, strip.image, strip.y, x);
            for (int channel = 0; channel < pooling.channels; channel += LANES) {
                const int lanes = pooling.channels - channel;
                vf route;
                const vf value = pool_window(pooling, input + from + channel, lanes, &route);
                vf_store_first(output + to + channel, vf_clamp(value, pooling.low, pooling.high),
                               lanes);
                if (pooling.keeps_routes)
                    vf_store_first(routes + to + channel,
                                   route_through_clamp(route, value, pooling.low, pooling.high),
                                   lanes);
            }
        }
    }
}
