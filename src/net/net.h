/* A net on the host: its layers, the shape between each two, and its weights. */
#ifndef TERCET_NET_NET_H
#define TERCET_NET_NET_H

#include "core/status.h"
#include "tercet/net.h"

enum {
    NET_MOST_LAYERS = 128,
    NET_MOST_EXTENT = 1 << 20, /* of a map's height, width or channels */
    NET_MOST_VALUES = 1 << 28, /* in one image's map, and in all the weights */
    NET_MOST_WINDOW = 31,      /* size or stride of a convolution or pooling */
    LAYER_MOST_TENSORS = 4,
    LAYER_TEXT_BYTES = 64
};

/* A layer's tensors, in order. */
enum {
    TENSOR_WEIGHT,
    TENSOR_BIAS,
    TENSOR_STEP, /* these two in an int8 layer */
    TENSOR_INPUT
};
enum {
    TENSOR_SCALE,
    TENSOR_SHIFT,
    TENSOR_MEAN,
    TENSOR_VARIANCE
};

struct tc_net {
    tc_net_info info;
    tc_layer layers[NET_MOST_LAYERS];     /* with defaults filled in */
    tc_shape shapes[NET_MOST_LAYERS + 1]; /* layer i turns shapes[i] into shapes[i + 1] */
    size_t first_tensor[NET_MOST_LAYERS];
    tc_tensor tensors[NET_MOST_LAYERS * LAYER_MOST_TENSORS];
    char text[NET_MOST_LAYERS * LAYER_TEXT_BYTES];
    float *weights;
};

static inline const tc_tensor *net_tensor_of(const tc_net *net, size_t layer, int role) {
    return &net->tensors[net->first_tensor[layer] + role];
}

static inline size_t shape_values(tc_shape shape) {
    return (size_t)shape.height * shape.width * shape.channels;
}

/* Changes the height and width to what a convolution or pooling, with its stride given, leaves. */
tc_status net_slide_window(const tc_layer *layer, tc_shape *shape);

/* As tc_net_create, tc_net_parse and tc_net_copy, with all weights left at zero. */
tc_status net_create_blank(tc_shape input, const tc_layer *layers, size_t count, tc_net **net);
tc_status net_parse_blank(tc_shape input, const char *layers, tc_net **net);
tc_status net_copy_layout(const tc_net *net, tc_net **copy);

bool net_has_same_layers(const tc_net *net, const tc_net *other);

/* Sees that the labels are the net's classes, and that the pixels are finite. */
tc_status net_check_examples(const tc_net *net, const tc_examples *examples);

/* Moves each batch normalisation into the weights of the layer before, after which it is to be
 * skipped. */
void net_fold_batch_norms(tc_net *net);

#endif
