#include "kernels/batch_norm.h"

KERNEL(batch_norm) {
    const int pitch = args.pitch;
    SPREAD (vector, pitch / LANES) {
        const int channel = vector * LANES;
        GLOBAL float *factor = factors + channel;
        GLOBAL float *result = results + channel;
        const vf sum = vf_load(totals + channel);
        const vf products = vf_load(totals + pitch + channel);
        const vf share = vf_splat(1.F / args.count);

        if (args.goes_back) {
            const vf precision = vf_load(factor + FACTOR_PRECISION * pitch);
            const vf scale_gradient = vf_mul(products, precision);
            const vf pull = vf_mul(vf_load(factor + FACTOR_OF_INPUT * pitch), share);
            const vf slope = vf_mul(vf_mul(pull, precision), scale_gradient);
            vf_store(factor + FACTOR_OF_OTHER * pitch, vf_sub(vf_zero(), slope));
            vf_store(
                factor + FACTOR_CONSTANT * pitch,
                vf_sub(vf_mul(slope, vf_load(factor + FACTOR_MEAN * pitch)), vf_mul(pull, sum)));
            vf_store(result, scale_gradient);
            vf_store(result + pitch, sum);
            continue;
        }

        const vf running_mean = vf_load(result);
        const vf drift = vf_mul(sum, share);
        const vf mean = vf_add(running_mean, drift);
        const vf variance =
            vf_max(vf_sub(vf_mul(products, share), vf_mul(drift, drift)), vf_zero());
        const vf precision =
            vf_div(vf_splat(1.F), vf_sqrt(vf_add(variance, vf_splat(args.epsilon))));
        const vf gain = vf_mul(vf_load(scale_and_shift + channel), precision);
        vf_store(factor + FACTOR_OF_INPUT * pitch, gain);
        vf_store(factor + FACTOR_OF_OTHER * pitch, vf_zero());
        vf_store(factor + FACTOR_CONSTANT * pitch,
                 vf_sub(vf_load(scale_and_shift + pitch + channel), vf_mul(gain, mean)));
        vf_store(factor + FACTOR_MEAN * pitch, mean);
        vf_store(factor + FACTOR_PRECISION * pitch, precision);

        /* A single value says nothing about the variance. */
        const vf momentum = vf_splat(args.momentum);
        const vf running_variance = vf_load(result + pitch);
        const vf unbiased = args.count > 1.F
                                ? vf_mul(variance, vf_splat(args.count / (args.count - 1.F)))
                                : running_variance;
        vf_store(result, vf_madd(momentum, drift, running_mean));
        vf_store(result + pitch,
                 vf_madd(momentum, vf_sub(unbiased, running_variance), running_variance));
    }
}
