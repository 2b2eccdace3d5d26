#include "kernels/ldnn_errors.h"

#include "kernels/parts/ldnn.cl"

KERNEL(ldnn_errors) {
    const int end = least((group + 1) * args.samples_a_group, args.samples);
    for (int round = group * args.samples_a_group; round < end; round += GANGS * variant.samples) {
        const int first = least(round + GANG * variant.samples, end);
        const Docket docket = {first,
                               end - first,
                               step->random_key,
                               batch + first * args.sample_pitch + args.net.inputs,
                               logits + first * args.logit_pitch,
                               deltas + first * args.unit_pitch,
                               squares + first,
                               args.sample_pitch,
                               args.logit_pitch,
                               args.unit_pitch};
        ldnn_judge(args.net, args.loss, docket, scratch, variant.samples);
    }
}
