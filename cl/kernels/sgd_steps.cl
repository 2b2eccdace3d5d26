#include "kernels/sgd_steps.h"

typedef struct {
    GLOBAL float *weights;
    LOCAL float *outputs;
    LOCAL float *deltas;
    LOCAL float *strands;
    LOCAL float *exchange;
} Net;

FUNCTION vf activate(sgd_steps_args args, vf sum) {
    return args.is_tanh ? vf_tanh(sum) : vf_clamp(sum, args.low, args.high);
}

FUNCTION float slope_at(sgd_steps_args args, float output) {
    return args.is_tanh ? 1.F - output * output : (float)(args.low < output && output < args.high);
}

/* The last layer has no activation: a saturated one would pass no gradient. */
FUNCTION void go_forward(sgd_steps_args args, Net net, SgdLayer before, SgdLayer layer,
                         bool is_last) {
    GLOBAL const float *matrix = net.weights + layer.weights;
    for (int channel = 0; channel < layer.pitch; channel += LANES)
        for (int strand = (GANG + channel / LANES * SGD_STRANDS) % GANGS; strand < SGD_STRANDS;
             strand += GANGS) {
            vf sum = vf_zero();
            UNROLL_FOR_LATENCY for (int input = strand; input < before.outputs;
                                    input += SGD_STRANDS) {
                sum = vf_madd(vf_splat(net.outputs[before.values + input]),
                              vf_load(matrix + input * layer.pitch + channel), sum);
            }
            vf_store_local(net.strands + strand * layer.pitch + channel, sum);
        }
    group_barrier();
    DEALT (vector, layer.pitch / LANES) {
        const int channel = vector * LANES;
        vf sum = vf_load(matrix + before.outputs * layer.pitch + channel);
        UNROLLED (strand, SGD_STRANDS)
            sum = vf_add(sum, vf_load_local(net.strands + strand * layer.pitch + channel));
        vf_store_local(net.outputs + layer.values + channel, is_last ? sum : activate(args, sum));
    }
    group_barrier();
}

FUNCTION void compare(Net net, SgdLayer last, int label, GLOBAL float *scores) {
    const vf hot = vf_splat((float)(last.outputs == 1 ? label - 1 : label));
    DEALT (vector, last.pitch / LANES) {
        const int channel = vector * LANES;
        const vf output = vf_load_local(net.outputs + last.values + channel);
        const vf index = vf_from_int(vi_count_from(channel));
        const vf target = vf_select(vf_equal(index, hot), vf_splat(1.F), vf_splat(-1.F));
        vf_store_first(scores + channel, output, last.outputs - channel);
        vf_store_local(net.deltas + last.values + channel,
                       vf_select(vf_less(index, vf_splat((float)last.outputs)),
                                 vf_sub(output, target), vf_zero()));
    }
    group_barrier();
}

/* Sets the deltas of the layer before, its spare channels included. */
FUNCTION void go_back(sgd_steps_args args, Net net, SgdLayer before, SgdLayer layer) {
    for (int round = 0; round < before.pitch; round += GANGS) {
        const int input = round + GANG;
        GLOBAL const float *row =
            net.weights + layer.weights + least(input, before.outputs) * layer.pitch;
        vf terms = vf_zero();
        for (int channel = 0; channel < layer.pitch; channel += LANES)
            terms = vf_madd(vf_load(row + channel),
                            vf_load_local(net.deltas + layer.values + channel), terms);
        const float sum = vf_sum(terms, net.exchange);
        if (input < before.pitch)
            store_once(net.deltas + before.values + input,
                       input < before.outputs
                           ? sum * slope_at(args, net.outputs[before.values + input])
                           : 0.F);
    }
    group_barrier();
}

FUNCTION float squared_norm(Net net, LOCAL const float *values, SgdLayer layer) {
    vf squares = vf_zero();
    for (int channel = 0; channel < layer.pitch; channel += LANES) {
        const vf value = vf_load_local(values + layer.values + channel);
        squares = vf_madd(value, value, squares);
    }
    return vf_sum(squares, net.exchange);
}

/* What to scale the gradient by, so that its norm is at most the clip. */
FUNCTION float clipping(sgd_steps_args args, Net net, float image_square) {
    float input_square = image_square;
    float square = 0.F;
    for (int index = 0; index < args.layer_count; index++) {
        square += (input_square + 1.F) * squared_norm(net, net.deltas, args.layers[index]);
        input_square = squared_norm(net, net.outputs, args.layers[index]);
    }
    return square > args.clip * args.clip ? args.clip / square_root(square) : 1.F;
}

FUNCTION void add_deltas(GLOBAL float *row, float factor, Net net, SgdLayer layer) {
    UNROLL_TWICE for (int channel = 0; channel < layer.pitch; channel += LANES) {
        vf_store(row + channel,
                 vf_madd(vf_splat(factor), vf_load_local(net.deltas + layer.values + channel),
                         vf_load(row + channel)));
    }
}

KERNEL(sgd_steps) {
    LOCAL float *strands = scratch + 2 * args.values;
    const Net net = {weights, scratch, scratch + args.values, strands,
                     strands + SGD_STRANDS * args.strand_pitch};
    const SgdLayer first = args.layers[0];
    const SgdLayer last = args.layers[args.layer_count - 1];

    for (int step = 0; step < args.steps; step++) {
        const int image = slots[step].example;
        GLOBAL const float *products = gram + step * args.gram_pitch;
        DEALT (vector, first.pitch / LANES) {
            const int channel = vector * LANES;
            const vf sum = vf_add(vf_add(vf_load(starts + image * first.pitch + channel),
                                         vf_load(pending + step * first.pitch + channel)),
                                  vf_load(weights + channel));
            vf_store_local(net.outputs + channel,
                           args.layer_count == 1 ? sum : activate(args, sum));
        }
        group_barrier();
        for (int index = 1; index < args.layer_count; index++)
            go_forward(args, net, args.layers[index - 1], args.layers[index],
                       index == args.layer_count - 1);
        compare(net, last, slots[step].label, scores + step * last.outputs);
        for (int index = args.layer_count - 1; index > 0; index--)
            go_back(args, net, args.layers[index - 1], args.layers[index]);

        const float scale = clipping(args, net, products[image]);
        const float first_factor = -rates->first * scale;
        DEALT (row, args.steps - step + 1) {
            const int later = step + row - 1; /* after the bias and the image's own row of A */
            GLOBAL float *to = row == 0   ? weights
                               : row == 1 ? rows + image * first.pitch
                                          : pending + later * first.pitch;
            add_deltas(to, row < 2 ? first_factor : first_factor * products[slots[later].example],
                       net, first);
        }
        for (int index = 1; index < args.layer_count; index++) {
            const SgdLayer before = args.layers[index - 1];
            const SgdLayer layer = args.layers[index];
            DEALT (input, before.outputs + 1) {
                const float value =
                    input < before.outputs ? net.outputs[before.values + input] : 1.F;
                add_deltas(weights + layer.weights + input * layer.pitch,
                           -rates->rest * scale * value, net, layer);
            }
        }
        group_barrier();
    }
}
