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
static int rows_of(const SgdLayers *described, int layer) {
    return 1 + (layer ? described->state.layers[layer - 1].outputs : 0);
}

tc_status sgd_layers_describe(const tc_device *device, const tc_net *net, SgdLayers *described) {
    REQUIRE(is_perceptron(net),
            "per-image descent takes up to %d dense layers with the same activation between each "
            "two, not \"%s\"; train that in batches of two or more",
            SGD_MOST_LAYERS, net->text);
    sgd_steps_args *args = &described->args;
    const bool is_relu = net->layers[1].kind == TC_LAYER_RELU;
    *args = (sgd_steps_args){.layer_count = (int)net->info.layer_count / 2 + 1,
                             .first_pitch = pitch_of(device, net->layers[0].outputs),
                             .is_tanh = net->layers[1].kind == TC_LAYER_TANH,
                             .low = is_relu ? 0 : -1,
                             .high = is_relu ? INFINITY : 1};
    for (int i = 0; i < args->layer_count; i++) {
        const int outputs = net->layers[2 * i].outputs;
        const int pitch = pitch_of(device, outputs);
        described->state.layers[i] = (SgdLayer){outputs, pitch, args->weight_floats, args->values};
        args->weight_floats += rows_of(described, i) * pitch;
        args->values += pitch;
        args->strand_pitch = larger(args->strand_pitch, i ? pitch : device->traits.lanes);
        if (SGD_SCRATCH(*args) > device->traits.scratch_floats)
            return FAIL(TC_TOO_LARGE,
                        "%s has too little local memory for per-image descent on layers this wide",
                        device->info.id);
    }
    return TC_OK;
}

/* In a net, each bias directly follows its layer's matrix, as one more row. */
void sgd_layers_exchange(const SgdLayers *described, float *values, float *packed, bool packs) {
    for (int i = 0; i < described->args.layer_count; i++) {
        const SgdLayer *layer = &described->state.layers[i];
        for (size_t row = 0; row < (size_t)rows_of(described, i); row++, values += layer->outputs) {
            float *place = packed + layer->weights + row * layer->pitch;
            memcpy(packs ? place : values, packs ? values : place, layer->outputs * sizeof *values);
        }
    }
}
