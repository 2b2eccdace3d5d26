/* New classifiers: from a design, or from another classifier. */
#include <string.h>

#include "classify/images.h"
#include "core/memory.h"
#include "net/layer_text.h"
#include "net/net.h"

static bool is_activation(const tc_layer *layer) {
    return layer->kind == TC_LAYER_RELU || layer->kind == TC_LAYER_TANH ||
           layer->kind == TC_LAYER_HARD_TANH;
}

static tc_status replace_activations(tc_layer *layers, size_t count, const char *name) {
    tc_layer activation;
    size_t found;
    REQUIRE(layers_read(name, &activation, 1, &found) == TC_OK && found == 1 &&
                is_activation(&activation),
            "the activation must be relu, tanh or hardtanh, not \"%s\"", name);
    for (size_t i = 0; i < count; i++)
        if (is_activation(&layers[i]))
            layers[i] = activation;
    return TC_OK;
}

/* Makes a net of `count` hidden layers and the scoring layer, for which `layers` has room. */
static tc_status add_scores(tc_shape input, tc_layer *layers, size_t count, int outputs,
                            uint64_t seed, tc_net **net) {
    layers[count] = (tc_layer){.kind = TC_LAYER_DENSE, .outputs = outputs};
    return tc_net_create(input, layers, count + 1, seed, net);
}

static int outputs_for(int classes) {
    return classes > 2 ? classes : 1;
}

static tc_status build_net(const tc_design *design, int classes, uint64_t seed, tc_net **net) {
    REQUIRE(design->layers, "the design has no layers");
    tc_layer layers[NET_MOST_LAYERS + 2];
    size_t count = 0;
    TRY(layers_read(design->layers, layers, NET_MOST_LAYERS, &count));
    if (design->activation)
        TRY(replace_activations(layers, count, design->activation));
    const bool has_scores = count > 0 && layers[count - 1].kind == TC_LAYER_DENSE;
    const int outputs = has_scores ? layers[--count].outputs : outputs_for(classes);
    if (design->dropout != 0) {
        count -= count > 0 && layers[count - 1].kind == TC_LAYER_DROPOUT;
        layers[count++] = (tc_layer){.kind = TC_LAYER_DROPOUT, .rate = design->dropout};
    }
    return add_scores(design->input, layers, count, outputs, seed, net);
}

tc_status tc_classifier_create(const tc_design *design, const char *const *classes, int count,
                               uint64_t seed, tc_classifier **classifier) {
    *classifier = NULL;
    REQUIRE(design->standardisation == TC_BY_TRAINING_SET ||
                design->standardisation == TC_BY_PICTURE,
            "there is no standardisation %d", (int)design->standardisation);
    tc_net *net;
    TRY(build_net(design, count, seed, &net));
    TRY(classifier_assemble(net, design->app, classes, count, design->window, classifier));
    (*classifier)->preprocessing.standardisation = design->standardisation;
    return TC_OK;
}

static tc_status inherit(const tc_classifier *source, tc_classifier *heir) {
    heir->preprocessing = source->preprocessing;
    TRY(ALLOCATE(heir->fingerprints, source->fingerprint_count));
    for (; heir->fingerprint_count < source->fingerprint_count; heir->fingerprint_count++)
        heir->fingerprints[heir->fingerprint_count] = source->fingerprints[heir->fingerprint_count];
    return TC_OK;
}

tc_status tc_classifier_adapt(const tc_classifier *source, const char *const *classes, int count,
                              uint64_t seed, tc_classifier **classifier) {
    *classifier = NULL;
    const tc_net *old = source->info.net;
    REQUIRE(!old->info.is_int8, "an int8 model cannot be trained; use the one it was made from");
    const size_t hidden = old->info.layer_count - 1;
    tc_layer layers[NET_MOST_LAYERS];
    memcpy(layers, old->layers, hidden * sizeof *layers);
    tc_net *net;
    TRY(add_scores(old->info.input, layers, hidden, outputs_for(count), seed, &net));
    const float *fresh = net_tensor_of(net, hidden, TENSOR_WEIGHT)->values;
    memcpy(net->weights, old->weights, (size_t)(fresh - net->weights) * sizeof *fresh);
    TRY(classifier_assemble(net, source->info.app, classes, count, source->info.window,
                            classifier));
    return classifier_keep_if_ok(inherit(source, *classifier), classifier);
}

tc_status tc_classifier_quantize(const tc_classifier *source, tc_device *device,
                                 const float *images, size_t count, tc_classifier **classifier) {
    *classifier = NULL;
    const tc_classifier_info *info = &source->info;
    AUTO_FREE float *standard = memory_zeroed(count, info->image_size * sizeof *standard);
    if (!standard)
        return TC_OUT_OF_MEMORY;
    images_standardise(source, images, count, standard);
    tc_net *net;
    TRY(tc_net_quantize(device, info->net, standard, count, &net));
    TRY(classifier_assemble(net, source->info.app, info->classes, info->class_count, info->window,
                            classifier));
    tc_classifier *heir = *classifier;
    memcpy(heir->thresholds, source->thresholds, info->class_count * sizeof *heir->thresholds);
    heir->info.thresholds = info->thresholds ? heir->thresholds : NULL;
    heir->info.positive = info->positive;
    return classifier_keep_if_ok(inherit(source, heir), classifier);
}
