#include "kernels/descend.h"
#include "kernels/parts/descent.cl"

KERNEL(descend) {
    const Step step = *state;
    const Learners all = {weights, momenta, energies};
    SPREAD (vector, args.vectors) {
        const int at = vector * LANES;
        vf slope = vf_load(gradient + at);
        if (args.has_parts) {
            if (step.first_image > 0)
                slope = vf_add(slope, vf_load(total + at));
            vf_store(total + at, slope);
            if (!step.is_last_part)
                continue;
        }
        learner_descend(all, at, learner_load(all, at, args.rule), slope, args.rule, step);
    }
}
