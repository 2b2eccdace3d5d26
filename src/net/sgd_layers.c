#include "net/sgd_layers.h"

#include <string.h>

#include "ops/maps.h"

static bool is_perceptron(const tc_net *net) {
    const size_t count = net->info.layer_count;
    const tc_layer_kind activation = net->layers[1].kind;
    bool fits = count % 2 == 1 && count < 2 * (size_t)SGD_MOST_LAYERS;
    for (size_t i = 0; fits && i < count; i++)
        fits = i % 2 == 0 ? net->layers[i].kind == TC_LAYER_DENSE
                          : net->layers[i].kind == activation &&
                                (activation == TC_LAYER_HARD_TANH || activation == TC_LAYER_TANH ||
                                 activation == TC_LAYER_RELU);
    return fits;
}

/* With the bias. The first layer has only that. */
static int rows_of(const sgd_steps_args *args, int layer) {
    return 1 + (layer ? args->layers[layer - 1].outputs : 0);
}

tc_status sgd_layers_describe(const tc_device *device, const tc_net *net, sgd_steps_args *args) {
    REQUIRE(is_perceptron(net),
            "per-image descent takes up to %d dense layers with the same activation between each "
            "two, not \"%s\"; train that in batches of two or more",
            SGD_MOST_LAYERS, net->text);
    const bool is_relu = net->layers[1].kind == TC_LAYER_RELU;
    *args = (sgd_steps_args){.layer_count = (int)net->info.layer_count / 2 + 1,
                             .is_tanh = net->layers[1].kind == TC_LAYER_TANH,
                             .low = is_relu ? 0 : -1,
                             .high = is_relu ? INFINITY : 1};
    for (int i = 0; i < args->layer_count; i++) {
        const int outputs = net->layers[2 * i].outputs;
        const int pitch = pitch_of(device, outputs);
        const int start =
            i ? args->layers[i - 1].weights + rows_of(args, i - 1) * args->layers[i - 1].pitch : 0;
        args->layers[i] = (SgdLayer){outputs, pitch, start, args->values};
        args->values += pitch;
        args->strand_pitch = larger(args->strand_pitch, i ? pitch : device->traits.lanes);
        if (SGD_SCRATCH(*args) > device->traits.scratch_floats)
            return FAIL(TC_TOO_LARGE,
                        "%s has too little local memory for per-image descent on layers this wide",
                        device->info.id);
    }
    return TC_OK;
}

size_t sgd_layers_floats(const sgd_steps_args *args) {
    const SgdLayer *last = &args->layers[args->layer_count - 1];
    return last->weights + (size_t)rows_of(args, args->layer_count - 1) * last->pitch;
}

/* In a net, each bias directly follows its layer's matrix, as one more row. */
void sgd_layers_exchange(const sgd_steps_args *args, const tc_net *net, float *packed, bool packs) {
    float *values = net_tensor_of(net, 0, TENSOR_BIAS)->values;
    for (int i = 0; i < args->layer_count; i++) {
        const SgdLayer *layer = &args->layers[i];
        for (size_t row = 0; row < (size_t)rows_of(args, i); row++, values += layer->outputs) {
            float *place = packed + layer->weights + row * layer->pitch;
            memcpy(packs ? place : values, packs ? values : place, layer->outputs * sizeof *values);
        }
    }
}
