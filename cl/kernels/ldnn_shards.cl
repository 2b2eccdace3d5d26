#include "kernels/ldnn_shards.h"

#include "kernels/parts/ldnn.cl"

typedef struct {
    GLOBAL const float *samples;
    LOCAL float *local_samples;
    int count; /* of this step's samples */
    GLOBAL float *weights;
    LOCAL float *local_weights;
    GLOBAL float *logits, *deltas; /* the logits are followed by the other strands' shares */
} Shard;

FUNCTION vf load_weights(ldnn_shards_args args, Shard shard, int input, int unit) {
    const int at = input * args.unit_pitch + unit;
    return input < args.local_inputs ? vf_load_local(shard.local_weights + at)
                                     : vf_load(shard.weights + at);
}

FUNCTION void store_weights(ldnn_shards_args args, Shard shard, int input, int unit, vf value) {
    const int at = input * args.unit_pitch + unit;
    if (input < args.local_inputs)
        vf_store_local(shard.local_weights + at, value);
    else
        vf_store(shard.weights + at, value);
}

/* Samples past the step's last repeat it. */
FUNCTION vf input_of(ldnn_shards_args args, Shard shard, int sample, int input,
                     const bool is_staged) {
    const int at = least(sample, shard.count - 1) * args.sample_pitch + input;
    return vf_splat(is_staged ? shard.local_samples[at] : shard.samples[at]);
}

FUNCTION void find_logits(ldnn_shards_args args, Shard shard, const bool is_staged) {
    const int vectors = args.unit_pitch / LANES;
    DEALT (item, vectors * args.strands) {
        const int unit = item % vectors * LANES;
        const int strand = item / vectors;
        vf sums[SHARD_STEP];
        UNROLLED (s, SHARD_STEP)
            sums[s] = vf_zero();
        UNROLL_TWICE for (int k = strand; k < args.net.inputs; k += args.strands) {
            const vf weight = load_weights(args, shard, k, unit);
            UNROLLED (s, SHARD_STEP)
                sums[s] = vf_madd(input_of(args, shard, s, k, is_staged), weight, sums[s]);
        }
        UNROLLED (s, SHARD_STEP)
            vf_store(shard.logits + (strand * SHARD_STEP + s) * args.unit_pitch + unit, sums[s]);
    }
}

FUNCTION void add_up_strands(ldnn_shards_args args, Shard shard) {
    DEALT (vector, SHARD_STEP * args.unit_pitch / LANES) {
        GLOBAL float *first = shard.logits + vector * LANES;
        vf sum = vf_load(first);
        for (int strand = 1; strand < args.strands; strand++)
            sum = vf_add(sum, vf_load(first + strand * SHARD_STEP * args.unit_pitch));
        vf_store(first, sum);
    }
}

FUNCTION void move_weights(ldnn_shards_args args, Shard shard, const bool is_staged) {
    const int vectors = args.unit_pitch / LANES;
    DEALT (item, vectors * args.strands) {
        const int unit = item % vectors * LANES;
        vf pushes[SHARD_STEP];
        UNROLLED (s, SHARD_STEP)
            pushes[s] = vf_mul(vf_load(shard.deltas + s * args.unit_pitch + unit),
                               vf_splat(s < shard.count ? -args.rate : 0.F));
        UNROLL_TWICE for (int k = item / vectors; k < args.net.inputs; k += args.strands) {
            vf weight = load_weights(args, shard, k, unit);
            UNROLLED (s, SHARD_STEP)
                weight = vf_madd(input_of(args, shard, s, k, is_staged), pushes[s], weight);
            store_weights(args, shard, k, unit, weight);
        }
    }
}

KERNEL(ldnn_shards) {
    const int vectors = args.unit_pitch / LANES;
    Shard shard;
    shard.local_samples = scratch + args.local_samples;
    shard.local_weights = scratch + args.local_weights;
    shard.weights = moves + group * args.net.inputs * args.unit_pitch;
    shard.deltas = work + group * ((args.strands + 1) * SHARD_STEP + 1) * args.unit_pitch;
    shard.logits = shard.deltas + SHARD_STEP * args.unit_pitch;
    DEALT (k, args.net.inputs)
        for (int v = 0; v < vectors; v++)
            store_weights(args, shard, k, v * LANES,
                          vf_load(weights + k * args.unit_pitch + v * LANES));

    const int end = least((group + 1) * args.shard_size, args.samples);
    for (int first = group * args.shard_size; first < end; first += SHARD_STEP) {
        shard.samples = batch + first * args.sample_pitch;
        shard.count = least(SHARD_STEP, end - first);
        DEALT (v, args.stages ? shard.count * args.sample_pitch / LANES : 0)
            vf_store_local(shard.local_samples + v * LANES, vf_load(shard.samples + v * LANES));
        group_barrier();
        if (args.stages)
            find_logits(args, shard, true);
        else
            find_logits(args, shard, false);
        group_barrier();
        add_up_strands(args, shard);
        group_barrier();
        for (int round = 0; round < shard.count; round += GANGS) {
            const int s = least(round + GANG, shard.count);
            const Docket docket = {first + s,
                                   shard.count - s,
                                   step->random_key,
                                   shard.samples + s * args.sample_pitch + args.net.inputs,
                                   shard.logits + s * args.unit_pitch,
                                   shard.deltas + s * args.unit_pitch,
                                   squares + first + s,
                                   args.sample_pitch,
                                   args.unit_pitch,
                                   args.unit_pitch};
            ldnn_judge(args.net, args.loss, docket, scratch, 1);
        }
        if (args.stages)
            move_weights(args, shard, true);
        else
            move_weights(args, shard, false);
        group_barrier();
    }

    DEALT (k, args.net.inputs)
        for (int v = 0; v < vectors; v++) {
            const int at = k * args.unit_pitch + v * LANES;
            const vf way = vf_sub(vf_load(weights + at), load_weights(args, shard, k, v * LANES));
            vf_store(shard.weights + at, vf_mul(way, vf_splat(1.F / args.rate)));
        }
}
