#ifndef TERCET_KERNELS_PARTS_DESCENT_CL
#define TERCET_KERNELS_PARTS_DESCENT_CL

#include "kernels/parts/descent.h"

typedef struct {
    GLOBAL float *weights;
    GLOBAL float *momenta;
    GLOBAL float *energies;
} Learners;

typedef struct {
    vf weight, momentum, energy;
} Learner;

FUNCTION Learner learner_load(Learners all, int at, DescentRule rule) {
    const Learner learner = {vf_load(all.weights + at),
                             rule.is_adam || rule.momentum > 0 ? vf_load(all.momenta + at)
                                                               : vf_zero(),
                             rule.is_adam ? vf_load(all.energies + at) : vf_zero()};
    return learner;
}

/* The mean of a dead unit decays into subnormal numbers, which are slow on many processors. */
FUNCTION vf flushed(vf x) {
    return vf_select(vf_less(vf_abs(x), vf_splat(1e-30F)), vf_zero(), x);
}

FUNCTION vf update_mean(GLOBAL float *mean, vf last, vf sample, float share) {
    const vf next = vf_madd(vf_sub(sample, last), vf_splat(share), last);
    vf_store(mean, flushed(next));
    return next;
}

FUNCTION void learner_descend(Learners all, int at, Learner learner, vf gradient, DescentRule rule,
                              Step step) {
    vf direction = gradient;
    if (rule.is_adam) {
        const vf momentum =
            update_mean(all.momenta + at, learner.momentum, gradient, ADAM_MOMENTUM_SHARE);
        const vf energy = update_mean(all.energies + at, learner.energy, vf_mul(gradient, gradient),
                                      ADAM_ENERGY_SHARE);
        /* Dividing or rooting a 0 takes a GPU's slow path, and the root of 1e-30 is lost beside the
         * epsilon. */
        const vf size =
            vf_sqrt(vf_madd(energy, vf_splat(step.energy_correction), vf_splat(1e-30F)));
        direction = vf_mul(vf_mul(momentum, vf_splat(step.momentum_correction)),
                           vf_div(vf_splat(1.F), vf_add(size, vf_splat(1e-8F))));
    } else if (rule.momentum > 0) {
        direction = vf_madd(learner.momentum, vf_splat(rule.momentum), gradient);
        vf_store(all.momenta + at, flushed(direction));
    }
    const vf kept = vf_mul(learner.weight, vf_splat(1.F - step.rate * rule.weight_decay));
    vf_store(all.weights + at, vf_madd(vf_splat(-step.rate), direction, kept));
}

#endif
