#include "kernels/sgd_steps.h"

#define BATCHED_ROWS 8

/* Floats in global memory, or their copy in scratch. */
typedef struct {
    GLOBAL float *far;
    LOCAL float *near;
    bool is_near;
} Held;

FUNCTION vf held_load(Held held, int at) {
    return held.is_near ? vf_load_local(held.near + at) : vf_load(held.far + at);
}

FUNCTION void held_store(Held held, int at, vf x) {
    if (held.is_near)
        vf_store_local(held.near + at, x);
    else
        vf_store(held.far + at, x);
}

typedef struct {
    GLOBAL const SgdLayer *layers;
    Held weights;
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
    DEALT (item, layer.pitch / LANES * SGD_STRANDS) {
        const int channel = item / SGD_STRANDS * LANES;
        const int strand = item % SGD_STRANDS;
        vf sum = vf_zero();
        UNROLL_FOR_LATENCY for (int input = strand; input < before.outputs; input += SGD_STRANDS) {
            sum =
                vf_madd(vf_splat(net.outputs[before.values + input]),
                        held_load(net.weights, layer.weights + input * layer.pitch + channel), sum);
        }
        vf_store_local(net.strands + strand * layer.pitch + channel, sum);
    }
    group_barrier();
    DEALT (vector, layer.pitch / LANES) {
        const int channel = vector * LANES;
        vf sum = held_load(net.weights, layer.weights + before.outputs * layer.pitch + channel);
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
    for (int round = 0; round < before.pitch; round += 4 * GANGS) {
        const int top = round + 4 * GANG;
        vf terms[4];
        UNROLLED (i, 4)
            terms[i] = vf_zero();
        UNROLL_TWICE for (int channel = 0; channel < layer.pitch; channel += LANES) {
            const vf deltas = vf_load_local(net.deltas + layer.values + channel);
            UNROLLED (i, 4)
                terms[i] =
                    vf_madd(held_load(net.weights,
                                      layer.weights + least(top + i, before.outputs) * layer.pitch +
                                          channel),
                            deltas, terms[i]);
        }
        UNROLLED (i, 4) {
            const float sum = vf_sum(terms[i], net.exchange);
            const int at = before.values + top + i;
            if (top < before.pitch)
                store_once(net.deltas + at,
                           top + i < before.outputs ? sum * slope_at(args, net.outputs[at]) : 0.F);
        }
    }
    group_barrier();
}

/* What to scale the gradient by, so that its norm is at most the clip. The squared norms of each
 * layer's deltas and outputs go to a gang each. */
FUNCTION float clipping(sgd_steps_args args, Net net, float image_square) {
    LOCAL float *norms = net.strands;
    for (int round = 0; round < 2 * args.layer_count; round += GANGS) {
        const int item = round + GANG;
        vf squares = vf_zero();
        if (item < 2 * args.layer_count) {
            const SgdLayer layer = net.layers[item / 2];
            LOCAL const float *values = (item % 2 ? net.outputs : net.deltas) + layer.values;
            for (int channel = 0; channel < layer.pitch; channel += LANES)
                squares = vf_madd(vf_load_local(values + channel), vf_load_local(values + channel),
                                  squares);
        }
        const float norm = vf_sum(squares, net.exchange);
        if (item < 2 * args.layer_count)
            store_once(norms + item, norm);
    }
    group_barrier();
    float square = 0.F;
    for (int index = 0; index < args.layer_count; index++)
        square += ((index ? norms[2 * index - 1] : image_square) + 1.F) * norms[2 * index];
    return square > args.clip * args.clip ? args.clip / square_root(square) : 1.F;
}

/* matrix += factors' * deltas. A gang loads a batch of rows before it stores one, so that it waits
 * for memory once. */
FUNCTION void add_outer(Held matrix, int start, int rows, LOCAL const float *factors, float scale,
                        Net net, SgdLayer layer) {
    const int across = layer.pitch / LANES;
    DEALT (item, ceiling(rows, BATCHED_ROWS) * across) {
        const int top = item / across * BATCHED_ROWS;
        const int channel = item % across * LANES;
        const vf deltas =
            vf_mul(vf_splat(scale), vf_load_local(net.deltas + layer.values + channel));
        vf batch[BATCHED_ROWS];
        UNROLLED (i, BATCHED_ROWS)
            batch[i] = held_load(matrix, start + least(top + i, rows - 1) * layer.pitch + channel);
        UNROLLED (i, BATCHED_ROWS)
            if (top + i < rows)
                held_store(matrix, start + (top + i) * layer.pitch + channel,
                           vf_madd(vf_splat(factors[top + i]), deltas, batch[i]));
    }
}

/* row += deltas, by the last gangs, which have least else to do. */
FUNCTION void add_deltas(Held row, int start, float scale, Net net, SgdLayer layer) {
    for (int channel = (GANGS - 1 - GANG) * LANES; channel < layer.pitch; channel += GANGS * LANES)
        held_store(row, start + channel,
                   vf_madd(vf_splat(scale), vf_load_local(net.deltas + layer.values + channel),
                           held_load(row, start + channel)));
}

/* Each step's first sums get their start, and the weights are brought near. */
FUNCTION void begin(sgd_steps_args args, Net net, Held sums, GLOBAL const Slot *slots,
                    GLOBAL const float *starts) {
    const int pitch = net.layers[0].pitch;
    DEALT (step, args.steps)
        UNROLL_FOR_LATENCY for (int channel = 0; channel < pitch; channel += LANES) {
            held_store(sums, step * pitch + channel,
                       vf_add(vf_load(starts + slots[step].example * pitch + channel),
                              vf_load(sums.far + step * pitch + channel)));
        }
    if (net.weights.is_near)
        DEALT (vector, args.weight_floats / LANES)
            held_store(net.weights, vector * LANES, vf_load(net.weights.far + vector * LANES));
    group_barrier();
}

FUNCTION void update_later_layers(sgd_steps_args args, Net net, float scale) {
    for (int index = 1; index < args.layer_count; index++) {
        const SgdLayer before = net.layers[index - 1];
        const SgdLayer layer = net.layers[index];
        add_outer(net.weights, layer.weights, before.outputs, net.outputs + before.values, scale,
                  net, layer);
        add_deltas(net.weights, layer.weights + before.outputs * layer.pitch, scale, net, layer);
    }
}

KERNEL(sgd_steps) {
    LOCAL float *strands = scratch + 2 * args.values;
    LOCAL float *near = scratch + SGD_SCRATCH(args);
    const Held sums = {pending, near + args.weight_floats, variant.is_near != 0};
    const Held own_rows = {rows, near, false};
    const Net net = {state->layers, {weights, near, variant.is_near != 0},
                     scratch,       scratch + args.values,
                     strands,       strands + SGD_STRANDS * args.strand_pitch};
    LOCAL float *products = net.exchange + 8 * SGD_GANGS; /* of this image with it and later ones */
    const float first_rate = state->first_rate;
    const float rate = state->rate;
    const SgdLayer first = net.layers[0];
    const SgdLayer last = net.layers[args.layer_count - 1];
    begin(args, net, sums, slots, starts);

    for (int step = 0; step < args.steps; step++) {
        const int image = slots[step].example;
        const int label = slots[step].label;
        DEALT (i, args.steps - step)
            store_once(products + i, gram[step * args.gram_pitch + slots[step + i].example]);
        DEALT (vector, first.pitch / LANES) {
            const int channel = vector * LANES;
            const vf sum = vf_add(held_load(sums, step * first.pitch + channel),
                                  held_load(net.weights, channel));
            vf_store_local(net.outputs + channel,
                           args.layer_count == 1 ? sum : activate(args, sum));
        }
        group_barrier();
        for (int index = 1; index < args.layer_count; index++)
            go_forward(args, net, net.layers[index - 1], net.layers[index],
                       index == args.layer_count - 1);
        compare(net, last, label, scores + step * last.outputs);
        for (int index = args.layer_count - 1; index > 0; index--)
            go_back(args, net, net.layers[index - 1], net.layers[index]);

        const float scale = -clipping(args, net, products[0]);
        add_deltas(own_rows, image * first.pitch, first_rate * scale, net, first);
        add_deltas(net.weights, 0, first_rate * scale, net, first);
        add_outer(sums, (step + 1) * first.pitch, args.steps - step - 1, products + 1,
                  first_rate * scale, net, first);
        update_later_layers(args, net, rate * scale);
        group_barrier();
    }
    if (variant.is_near)
        DEALT (vector, args.weight_floats / LANES)
            vf_store(weights + vector * LANES, held_load(net.weights, vector * LANES));
}
