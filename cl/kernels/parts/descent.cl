#ifndef TERCET_KERNELS_PARTS_DESCENT_CL
#define TERCET_KERNELS_PARTS_DESCENT_CL

#include "kernels/parts/descent.h"

/* The mean of a dead unit decays into subnormal numbers, which are slow on many processors. */
FUNCTION vf flushed(vf x) {
    return vf_select(vf_less(vf_abs(x), vf_splat(1e-30F)), vf_zero(), x);
}

FUNCTION vf update_mean(GLOBAL float *mean, vf sample, float share) {
    const vf last = vf_load(mean);
    const vf next = vf_madd(vf_sub(sample, last), vf_splat(share), last);
    vf_store(mean, flushed(next));
    return next;
}

FUNCTION void descend_at(int at, vf gradient, DescentRule rule, Step step,
                         GLOBAL float *restrict momenta, GLOBAL float *restrict energies,
                         GLOBAL float *restrict weights) {
    const vf kept = vf_mul(vf_load(weights + at), vf_splat(1.F - step.rate * rule.weight_decay));
    vf direction = gradient;
    if (rule.is_adam) {
        const vf momentum = update_mean(momenta + at, gradient, ADAM_MOMENTUM_SHARE);
        const vf energy = update_mean(energies + at, vf_mul(gradient, gradient), ADAM_ENERGY_SHARE);
        const vf size = vf_sqrt(vf_mul(energy, vf_splat(step.energy_correction)));
        direction = vf_div(vf_mul(momentum, vf_splat(step.momentum_correction)),
                           vf_add(size, vf_splat(1e-8F)));
    } else if (rule.momentum > 0) {
        direction = vf_madd(vf_load(momenta + at), vf_splat(rule.momentum), gradient);
        vf_store(momenta + at, flushed(direction));
    }
    vf_store(weights + at, vf_madd(vf_splat(-step.rate), direction, kept));
}

#endif
