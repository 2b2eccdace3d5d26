#include "kernels/parts/map.cl"
#include "kernels/parts/route.cl"
#include "kernels/unpool.h"

/* Along one axis, the windows first..end-1 cover a position. */
typedef struct {
    int first, end;
} Cover;

FUNCTION Cover cover_of(int position, int size, int stride, int windows) {
    const Cover cover = {ceiling(most(position - size + 1, 0), stride),
                         least(position / stride + 1, windows)};
    return cover;
}

KERNEL(unpool) {
    const Pooling pooling = args.pooling;
    const int stride = pooling.stride;
    const vf share = vf_splat(pooling.share);
    SPREAD (item, args.strips.count) {
        const Strip strip = strip_at(args.strips, item);
        const Cover rows = cover_of(strip.y, pooling.window_height, stride, pooling.height);
        for (int x = strip.left; x < strip.right; x++) {
            const Cover columns = cover_of(x, pooling.window_width, stride, pooling.width);
            for (int channel = 0; channel < pooling.channels; channel += LANES) {
                vf sum = vf_zero();
                for (int row = rows.first; row < rows.end; row++)
                    for (int column = columns.first; column < columns.end; column++) {
                        const int at = map_at(pooling.out, strip.image, row, column) + channel;
                        const int place =
                            (strip.y - row * stride) * pooling.window_width + x - column * stride;
                        const vf whole = vf_load(gradient + at);
                        sum = vf_add(sum, pooling.averages
                                              ? vf_mul(whole, share)
                                              : routed_to(place, vf_load(routes + at), whole));
                    }
                vf_store(input_gradient + map_at(pooling.in, strip.image, strip.y, x) + channel,
                         sum);
            }
        }
    }
}
