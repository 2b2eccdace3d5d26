#include "kernels/cross_entropy.h"

KERNEL(cross_entropy) {
    const bool has_silent_class = args.outputs == 1;
    SPREAD (image, args.images) {
        GLOBAL const float *own = scores + image * args.pitch;
        const int label = slots[image].label - has_silent_class;
        const vf weight = vf_splat(slots[image].weight);

        /* Classes are few, so every lane finds the same maximum and sum for itself. */
        float top = has_silent_class ? 0.F : own[0];
        for (int i = 0; i < args.outputs; i++)
            top = own[i] < top ? top : own[i];
        vf total = has_silent_class ? vf_exp(vf_splat(-top)) : vf_zero();
        for (int i = 0; i < args.outputs; i++)
            total = vf_add(total, vf_exp(vf_splat(own[i] - top)));

        const vf loss = vf_add(vf_log(total), vf_splat(top - (label < 0 ? 0.F : own[label])));
        vf_store_first(losses + image, vf_madd(weight, loss, vf_load_first(losses + image, 1)), 1);

        for (int first = 0; first < args.outputs; first += LANES) {
            const int lanes = args.outputs - first;
            const vf chance =
                vf_div(vf_exp(vf_sub(vf_load_first(own + first, lanes), vf_splat(top))), total);
            const vm is_label = vf_equal(vf_from_int(vi_count_from(first)), vf_splat((float)label));
            const vf error = vf_select(is_label, vf_sub(chance, vf_splat(1.F)), chance);
            vf_store_first(gradient + image * args.pitch + first, vf_mul(weight, error), lanes);
        }
    }
}
