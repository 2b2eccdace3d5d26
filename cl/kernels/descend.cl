#include "kernels/descend.h"

/* The mean of a dead unit decays into subnormal numbers, which are slow on many processors. */
FUNCTION vf update_mean(GLOBAL float *mean, vf sample, float share) {
    const vf last = vf_load(mean);
    const vf next = vf_madd(vf_sub(sample, last), vf_splat(share), last);
    vf_store(mean, vf_select(vf_less(vf_abs(next), vf_splat(1e-30F)), vf_zero(), next));
    return next;
}

KERNEL(descend) {
    const Step step = *state;
    SPREAD (vector, args.vectors) {
        const int at = vector * LANES;
        vf direction = vf_load(gradient + at);
        if (args.has_parts) {
            if (step.first_image > 0)
                direction = vf_add(direction, vf_load(total + at));
            vf_store(total + at, direction);
            if (!step.is_last_part)
                continue;
        }
        if (args.is_adam) {
            const vf momentum = update_mean(momenta + at, direction, ADAM_MOMENTUM_SHARE);
            const vf energy =
                update_mean(energies + at, vf_mul(direction, direction), ADAM_ENERGY_SHARE);
            const vf size = vf_sqrt(vf_mul(energy, vf_splat(step.energy_correction)));
            direction = vf_div(vf_mul(momentum, vf_splat(step.momentum_correction)),
                               vf_add(size, vf_splat(1e-8F)));
        }
        const vf kept =
            vf_mul(vf_load(weights + at), vf_splat(1.F - step.rate * args.weight_decay));
        vf_store(weights + at, vf_madd(vf_splat(-step.rate), direction, kept));
    }
}
