#include "reference/net.h"

#include <math.h>
#include <stdlib.h>

#include "reference/narrow.h"

static const double NORM_MOMENTUM = 0.1;

ReferenceNet reference_net(const tc_net *net, Arena *arena) {
    const tc_net_info *info = tc_net_describe(net);
    ReferenceNet reference = {.net = net,
                              .weights = ARENA_NEW(arena, double, info->weight_count),
                              .arena = arena,
                              .maps = ARENA_NEW(arena, Volume, info->layer_count + 1),
                              .routes = ARENA_NEW(arena, Volume, info->layer_count),
                              .measured = ARENA_NEW(arena, Norm, info->layer_count)};
    for (size_t i = 0; i < info->weight_count; i++)
        reference.weights[i] = tc_net_weights(net)[i];
    return reference;
}

/* The layer's nth tensor, within an array that is laid out as the weights. */
static double *tensor_in(double *all, const tc_net *net, size_t layer, size_t nth) {
    size_t index = 0;
    while (strtoul(tc_net_tensor(net, index)->name, NULL, 10) != layer)
        index++;
    return all + (tc_net_tensor(net, index + nth)->values - tc_net_weights(net));
}

static Filters filters_in(double *all, const ReferenceNet *net, size_t index) {
    const tc_layer *layer = &tc_net_describe(net->net)->layers[index];
    Filters filters = {net->maps[index].height,
                       net->maps[index].width,
                       1,
                       0,
                       tensor_in(all, net->net, index, 0),
                       tensor_in(all, net->net, index, 1)};
    if (layer->kind == TC_LAYER_CONVOLUTION)
        filters = (Filters){layer->size,    layer->size,     layer->stride,
                            layer->padding, filters.weights, filters.bias};
    return filters;
}

static Norm norm_in(double *all, const tc_net *net, size_t layer) {
    return (Norm){tensor_in(all, net, layer, 0), tensor_in(all, net, layer, 1),
                  tensor_in(all, net, layer, 2), tensor_in(all, net, layer, 3)};
}

static Pool pool_of(const tc_layer *layer, Volume in) {
    switch (layer->kind) {
    case TC_LAYER_MAX_POOL:
    case TC_LAYER_AVERAGE_POOL:
        return (Pool){layer->size, layer->size, layer->stride, layer->kind == TC_LAYER_AVERAGE_POOL,
                      -INFINITY,   INFINITY};
    case TC_LAYER_GLOBAL_POOL:
        return (Pool){in.height, in.width, 1, true, -INFINITY, INFINITY};
    case TC_LAYER_RELU:
        return (Pool){1, 1, 1, false, 0, INFINITY};
    case TC_LAYER_HARD_TANH:
        return (Pool){1, 1, 1, false, -1, 1};
    default:
        return (Pool){1, 1, 1, false, -INFINITY, INFINITY};
    }
}

static Volume blank(Arena *arena, Volume shape) {
    shape.values = ARENA_NEW(arena, double, volume_count(shape));
    return shape;
}

static Volume convolve(ReferenceNet *net, size_t index, int outputs) {
    const Volume in = net->maps[index];
    const Filters filters = filters_in(net->weights, net, index);
    const Volume out = blank(
        net->arena,
        (Volume){in.images, (in.height + 2 * filters.padding - filters.height) / filters.stride + 1,
                 (in.width + 2 * filters.padding - filters.width) / filters.stride + 1, outputs,
                 NULL});
    if (tc_net_describe(net->net)->is_int8)
        reference_convolve_bytes(in, filters, tensor_in(net->weights, net->net, index, 2),
                                 tensor_in(net->weights, net->net, index, 3), out, net->arena);
    else if (net->uses_fp16)
        reference_convolve_halves(in, filters, out, net->arena);
    else
        reference_convolve(in, filters, out);
    return out;
}

static Volume normalise(ReferenceNet *net, size_t index, bool trains) {
    const Volume in = net->maps[index];
    const Volume out = blank(net->arena, in);
    const Norm running = norm_in(net->weights, net->net, index);
    Norm norm = running;
    if (trains) {
        norm.mean = ARENA_NEW(net->arena, double, in.channels);
        norm.variance = ARENA_NEW(net->arena, double, in.channels);
        reference_measure(in, norm);
        const double count = (double)in.images * in.height * in.width;
        for (int c = 0; c < in.channels; c++) {
            running.mean[c] += NORM_MOMENTUM * (norm.mean[c] - running.mean[c]);
            running.variance[c] +=
                NORM_MOMENTUM * (norm.variance[c] * count / (count - 1) - running.variance[c]);
        }
    }
    net->measured[index] = norm;
    reference_normalise(in, norm, out);
    return out;
}

static Volume pool(ReferenceNet *net, size_t index, Pool window) {
    const Volume in = net->maps[index];
    const Volume out = blank(
        net->arena, (Volume){in.images, (in.height - window.height) / window.stride + 1,
                             (in.width - window.width) / window.stride + 1, in.channels, NULL});
    const Volume margins = blank(net->arena, out);
    net->routes[index] = blank(net->arena, out);
    reference_pool(in, window, out, net->routes[index], margins);
    if (window.averages && tc_net_describe(net->net)->is_int8)
        reference_average_floats(in, window, out);
    /* Values that a clamp made equal are equal on the device too. */
    for (size_t i = 0; i < volume_count(out); i++)
        if (margins.values[i] > 0)
            net->margin = fmin(net->margin, margins.values[i]);
    return out;
}

Volume reference_net_forward(ReferenceNet *net, Volume images, bool trains) {
    const tc_net_info *info = tc_net_describe(net->net);
    net->maps[0] = images;
    net->margin = INFINITY;
    for (size_t index = 0; index < info->layer_count; index++) {
        const tc_layer *layer = &info->layers[index];
        const Volume in = net->maps[index];
        Volume *out = &net->maps[index + 1];
        if (layer->outputs) {
            *out = convolve(net, index, layer->outputs);
        } else if (layer->kind == TC_LAYER_BATCH_NORM) {
            *out = normalise(net, index, trains);
        } else if (layer->kind == TC_LAYER_TANH) {
            *out = blank(net->arena, in);
            for (size_t i = 0; i < volume_count(in); i++)
                out->values[i] = tanh(in.values[i]);
        } else {
            *out = pool(net, index, pool_of(layer, in));
        }
    }
    return net->maps[info->layer_count];
}

double *reference_net_back(const ReferenceNet *net, Volume score_gradient) {
    const tc_net_info *info = tc_net_describe(net->net);
    double *gradient = ARENA_NEW(net->arena, double, info->weight_count);
    Volume after = score_gradient;
    for (size_t index = info->layer_count; index-- > 0;) {
        const tc_layer *layer = &info->layers[index];
        const Volume in = net->maps[index];
        const Volume before = blank(net->arena, in);
        if (layer->outputs)
            reference_convolve_back(in, filters_in(net->weights, net, index), after, before,
                                    filters_in(gradient, net, index));
        else if (layer->kind == TC_LAYER_BATCH_NORM)
            reference_normalise_back(in, net->measured[index], after, before,
                                     norm_in(gradient, net->net, index));
        else if (layer->kind == TC_LAYER_TANH)
            for (size_t i = 0; i < volume_count(in); i++)
                before.values[i] = after.values[i] / pow(cosh(in.values[i]), 2);
        else
            reference_pool_back(pool_of(layer, in), after, net->routes[index], before);
        after = before;
    }
    return gradient;
}
