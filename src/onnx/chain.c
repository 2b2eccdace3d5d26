/* Batch normalisation, biases and scaling all reach us as an affine map of each channel. It goes
 * into the preprocessing if no layer is before it, else into the weights just before it, else into
 * the next weights that it can reach. Only failing all those does it become a layer. */
#include "onnx/chain.h"

#include <string.h>

#include "core/finite.h"
#include "core/memory.h"

static const Affine unchanged = {1, 0};

static void clear_pending(Chain *chain) {
    for (int channel = 0; channel < chain->shape.channels; channel++)
        chain->pending[channel] = unchanged;
}

void chain_start(Chain *chain, tc_shape input) {
    chain->input = chain->shape = input;
    clear_pending(chain);
}

void chain_release(Chain *chain) {
    for (size_t i = 0; i < NET_MOST_LAYERS; i++)
        memory_free(chain->weights[i].values);
}

void chain_scale(Chain *chain, int channel, Affine affine) {
    Affine *pending = &chain->pending[channel];
    *pending = (Affine){affine.gain * pending->gain, affine.gain * pending->offset + affine.offset};
}

Weights *chain_last(Chain *chain) {
    return &chain->weights[chain->count - 1];
}

/* The shape is left as it is, since the caller may yet need the input's channels. */
static tc_status append(Chain *chain, tc_layer layer) {
    if (chain->count == NET_MOST_LAYERS || layer.outputs > CHAIN_MOST_CHANNELS)
        return FAIL(TC_TOO_LARGE, "the net is past the limit of %d layers or %d channels",
                    NET_MOST_LAYERS, CHAIN_MOST_CHANNELS);
    chain->layers[chain->count++] = layer;
    if (layer.outputs == 0)
        return TC_OK;
    const tc_shape in = chain->shape;
    const double window = layer.kind == TC_LAYER_DENSE ? (double)in.height * in.width
                                                       : (double)layer.size * layer.size;
    const double count = (window * in.channels + 1) * layer.outputs;
    chain->allowance -= count;
    if (chain->allowance < 0 || count > NET_MOST_VALUES)
        return FAIL(TC_TOO_LARGE, "the net would have far more weights than the file holds");
    Weights *weights = chain_last(chain);
    *weights = (Weights){NULL, (size_t)window * in.channels, (size_t)layer.outputs};
    return ALLOCATE(weights->values, (size_t)count);
}

static void fold_into_outputs(const Affine *pending, const Weights *weights) {
    float *values = weights->values;
    for (size_t input = 0; input <= weights->inputs; input++)
        for (size_t output = 0; output < weights->outputs; output++, values++)
            *values = (float)(*values * pending[output].gain +
                              (input == weights->inputs ? pending[output].offset : 0));
}

void chain_absorb(Chain *chain) {
    const Weights *weights = chain_last(chain);
    float *biases = weights->values + weights->inputs * weights->outputs;
    for (size_t input = 0; input < weights->inputs; input++) {
        const Affine affine = chain->pending[input % chain->shape.channels];
        float *row = weights->values + input * weights->outputs;
        for (size_t output = 0; output < weights->outputs; output++) {
            biases[output] = (float)(biases[output] + row[output] * affine.offset);
            row[output] = (float)(row[output] * affine.gain);
        }
    }
    const tc_layer *layer = &chain->layers[chain->count - 1];
    if (layer->kind == TC_LAYER_DENSE)
        chain->shape.height = chain->shape.width = 1;
    chain->shape.channels = layer->outputs;
    clear_pending(chain);
}

static tc_status become_a_layer(Chain *chain) {
    const int channels = chain->shape.channels;
    const bool is_a_point = chain->shape.height == 1 && chain->shape.width == 1;
    TRY(append(chain, (tc_layer){is_a_point ? TC_LAYER_DENSE : TC_LAYER_CONVOLUTION, channels,
                                 .size = 1, .stride = 1}));
    for (int channel = 0; channel < channels; channel++)
        chain_last(chain)->values[channel * (channels + 1)] = 1;
    chain_absorb(chain);
    return TC_OK;
}

/* Whether the map may be applied after the layer, or inside it, to the same effect. */
static bool can_pass(Affine affine, const tc_layer *next) {
    switch (next->kind) {
    case TC_LAYER_CONVOLUTION:
        return next->padding == 0 || affine.offset == 0;
    case TC_LAYER_DENSE:
    case TC_LAYER_AVERAGE_POOL:
    case TC_LAYER_GLOBAL_POOL:
        return true;
    case TC_LAYER_MAX_POOL:
        return affine.gain >= 0;
    default:
        return affine.gain == 1 && affine.offset == 0;
    }
}

static tc_status settle_before(Chain *chain, const tc_layer *next) {
    if (chain->count == 0) {
        memcpy(chain->opening, chain->pending, chain->shape.channels * sizeof(Affine));
        clear_pending(chain);
    } else if (chain_last(chain)->values) {
        fold_into_outputs(chain->pending, chain_last(chain));
        clear_pending(chain);
    }
    for (int channel = 0; channel < chain->shape.channels; channel++)
        if (!can_pass(chain->pending[channel], next))
            return become_a_layer(chain);
    return TC_OK;
}

tc_status chain_add(Chain *chain, tc_layer layer) {
    TRY(settle_before(chain, &layer));
    tc_shape shape = chain->shape;
    if (layer.kind == TC_LAYER_GLOBAL_POOL)
        shape.height = shape.width = 1;
    else if (layer.kind == TC_LAYER_CONVOLUTION || layer.size)
        TRY(net_slide_window(&layer, &shape));
    TRY(append(chain, layer));
    chain->shape = shape;
    return TC_OK;
}

tc_status chain_finish(Chain *chain, tc_net **net) {
    TRY(settle_before(chain, &(tc_layer){.kind = TC_LAYER_RELU})); /* which nothing can pass */
    TRY(net_create_blank(chain->input, chain->layers, chain->count, net));
    float *next = (*net)->weights;
    for (const Weights *each = chain->weights; each < chain->weights + chain->count; each++)
        if (each->values)
            next = mempcpy(next, each->values, (each->inputs + 1) * each->outputs * sizeof *next);
    if (all_finite((*net)->weights, (*net)->info.weight_count))
        return TC_OK;
    tc_net_destroy(*net);
    return FAIL(TC_BAD_DATA, "its weights are not finite");
}
