#include "kernels/descend.h"
#include "kernels/parts/descent.cl"

KERNEL(descend) {
    const Step step = *state;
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
        descend_at(at, slope, args.rule, step, momenta, energies, weights);
    }
}
