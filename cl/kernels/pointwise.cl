#include "kernels/parts/map.cl"
#include "kernels/pointwise.h"

/* A value's draw depends on where it is in the batch, not on how this device lays the map out. */
FUNCTION vf drop(pointwise_args args, GLOBAL const Step *state, Strip strip, int x, int channel,
                 vf value) {
    const int row = (state->first_image + strip.image) * args.strips.height + strip.y;
    const vi pixel = vi_add(vi_mul(vi_splat(row), vi_splat(args.strips.width)), vi_splat(x));
    const vi counter = vi_add(vi_mul(pixel, vi_splat(args.channels)), vi_count_from(channel));
    const vf draw = vf_random(state->random_key ^ args.random_stream, counter);
    return vf_select(vf_less(draw, vf_splat(args.rate)), vf_zero(),
                     vf_mul(value, vf_splat(1.F / (1.F - args.rate))));
}

KERNEL(pointwise) {
    const int pitch = ceiling(args.channels, LANES) * LANES;
    SPREAD (item, args.strips.count) {
        const Strip strip = strip_at(args.strips, item);
        for (int x = strip.left; x < strip.right; x++) {
            const int from = map_at(args.in, strip.image, strip.y, x);
            const int beside = map_at(args.other, strip.image, strip.y, x);
            const int to = map_at(args.out, strip.image, strip.y, x);
            for (int channel = 0; channel < args.channels; channel += LANES) {
                const int lanes = args.channels - channel;
                vf value = vf_load_first(input + from + channel, lanes);
                if (args.formula == POINTWISE_TANH) {
                    value = vf_tanh(value);
                } else if (args.formula == POINTWISE_TANH_GRADIENT) {
                    const vf result = vf_load_first(other + beside + channel, lanes);
                    value = vf_mul(value, vf_sub(vf_splat(1.F), vf_mul(result, result)));
                } else if (args.formula == POINTWISE_DROPOUT) {
                    value = drop(args, state, strip, x, channel, value);
                } else if (args.formula == POINTWISE_AFFINE) {
                    const vf rest = vf_madd(vf_load(factors + pitch + channel),
                                            vf_load_first(other + beside + channel, lanes),
                                            vf_load(factors + 2 * pitch + channel));
                    value = vf_madd(vf_load(factors + channel), value, rest);
                }
                vf_store_first(output + to + channel, value, lanes);
            }
        }
    }
}
