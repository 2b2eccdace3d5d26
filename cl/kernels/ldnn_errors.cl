#include "kernels/ldnn_errors.h"

#include "kernels/parts/ldnn.cl"

KERNEL(ldnn_errors) {
    const int end = least((group + 1) * args.samples_a_group, args.samples);
    for (int first = group * args.samples_a_group; first < end; first += GANGS) {
        const bool is_idle = first + GANG >= end;
        const int sample = least(first + GANG, end - 1);
        const float square = ldnn_judge(
            args.net, args.loss, is_idle, (int)batch[sample * args.sample_pitch + args.net.inputs],
            dropout_draw(step->random_key, sample), logits + sample * args.logit_pitch,
            deltas + sample * args.unit_pitch, scratch);
        if (!is_idle)
            store_once(squares + sample, squares[sample] + square);
    }
}
