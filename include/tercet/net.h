/* Neural networks: a list of layers with its weights, and the two ways to put one on a device.
 *
 * A tc_net lives on the host and knows no device. A tc_runner scores images with a copy of its
 * weights; a tc_trainer improves a copy. Images are floats, row by row, with a pixel's channels
 * side by side. Scores are the last layer's outputs, before any softmax. A net with one output
 * has two classes, and its score is the log-odds of class 1. */
#ifndef TERCET_NET_H
#define TERCET_NET_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Describing a net ---- */

typedef struct tc_net tc_net;

typedef struct tc_shape {
    int height, width, channels;
} tc_shape;

typedef enum tc_layer_kind {
    TC_LAYER_CONVOLUTION,  /* outputs, size, stride (0 means 1), padding */
    TC_LAYER_DENSE,        /* outputs */
    TC_LAYER_MAX_POOL,     /* size, stride (0 means size); windows that overhang are dropped */
    TC_LAYER_AVERAGE_POOL, /* likewise */
    TC_LAYER_GLOBAL_POOL,  /* each channel's mean over the whole map */
    TC_LAYER_RELU,
    TC_LAYER_HARD_TANH,
    TC_LAYER_TANH,
    TC_LAYER_DROPOUT,   /* rate; acts only in training */
    TC_LAYER_BATCH_NORM /* directly after a convolution or dense layer, into which a runner folds it
                         */
} tc_layer_kind;

typedef struct tc_layer {
    tc_layer_kind kind;
    int outputs, size, stride, padding;
    float rate;
    bool is_int8; /* a convolution or dense layer of a quantised net */
} tc_layer;

/* Makes a net whose weights are drawn from `seed`, the same on every machine. */
tc_status tc_net_create(tc_shape input, const tc_layer *layers, size_t count, uint64_t seed,
                        tc_net **net);

/* The same from text, with a comma, semicolon or new line after each layer:
 *
 *     conv 32 size=3 stride=1 pad=0, batchnorm, relu, maxpool 2 stride=2, avgpool 2, globalpool,
 *     dense 128, hardtanh, tanh, dropout 0.5, dense 1
 *
 * The settings after "=" are optional, and shown with their defaults. */
tc_status tc_net_parse(tc_shape input, const char *layers, uint64_t seed, tc_net **net);
tc_status tc_net_copy(const tc_net *net, tc_net **copy);
void tc_net_destroy(tc_net *net);

/* All of this is the net's own memory, valid until it is destroyed. */
typedef struct tc_net_info {
    tc_shape input;
    int outputs; /* scores an image */
    const tc_layer *layers;
    size_t layer_count;
    const char *text; /* the layers, as tc_net_parse reads them */
    size_t tensor_count, weight_count;
    bool is_int8;
    double work; /* multiply-adds an image */
} tc_net_info;

const tc_net_info *tc_net_describe(const tc_net *net);

/* Every weight of the net, tensor after tensor, to read or to change. */
float *tc_net_weights(const tc_net *net);

/* A part of the weights, named "<layer index>.<role>". A convolution's "weight" is
 * [row][column][input][output], and a dense layer's [input][output]; both have a "bias". Batch
 * normalisation has "scale", "shift", "mean" and "variance". */
typedef struct tc_tensor {
    char name[24];
    int rank, extents[4];
    size_t count;
    float *values;
} tc_tensor;

/* NULL if `index` is not below the net's tensor_count. */
const tc_tensor *tc_net_tensor(const tc_net *net, size_t index);

/* ---- Eight bits ---- */

/* Makes a net whose convolutions and dense layers work in 8-bit integers, and give the same bits on
 * every device. Batch normalisation is folded away and dropout left out; tanh is refused. The range
 * of each layer's input is measured on the images, of which a few hundred are enough.
 *
 * Such a layer has the word "int8" after it in text, and two more tensors. "step" has a value for
 * each output, and that output's weights are whole multiples of it, from -127 to 127. "input" has a
 * step and a zero: an input x is taken as the byte round(x / step) + zero. The net cannot be
 * trained. */
tc_status tc_net_quantize(tc_device *device, const tc_net *net, const float *images, size_t count,
                          tc_net **quantized);

/* ---- Scoring ---- */

typedef struct tc_runner tc_runner;

/* How 3x3 convolutions are computed. All agree to rounding; the default is the fastest. */
typedef enum tc_method {
    TC_METHOD_BEST,
    TC_METHOD_DIRECT,   /* the definition, one layer at a time */
    TC_METHOD_WINOGRAD, /* Winograd's algorithm where it applies, one layer at a time */
    TC_METHOD_FUSED,    /* as above, with activation and pooling inside the convolution */
    TC_METHOD_LINES     /* as above, and two convolutions share a buffer of a few lines */
} tc_method;

/* Zero in any field means its default. */
typedef struct tc_runner_options {
    size_t batch; /* how many images a call usually brings (default 256); any number works */
    tc_method method;
    /* On a GPU, and for a net that is not int8: weights and the inputs of layers are rounded to
     * half precision, and summed in single. */
    bool uses_fp16;
} tc_runner_options;

/* `options` may be NULL. The runner keeps no reference to the net. */
tc_status tc_runner_create(tc_device *device, const tc_net *net, const tc_runner_options *options,
                           tc_runner **runner);
void tc_runner_destroy(tc_runner *runner);

/* Writes `outputs` scores for each of `count` images. Fails with TC_BAD_DATA if a pixel is not
 * finite. */
tc_status tc_runner_score(tc_runner *runner, const float *images, size_t count, float *scores);

/* The same for data that stays on the device. It may return before the work is done, and it takes
 * the pixels to be finite. */
tc_status tc_runner_enqueue(tc_runner *runner, const tc_buffer *images, size_t count,
                            tc_buffer *scores);

/* What one launch does, and its seconds an image in a batch of the usual size. */
typedef struct tc_stage_time {
    size_t first_layer, last_layer;
    char kernel[48]; /* its name and variant */
    double seconds;
} tc_stage_time;

/* Times each stage alone, on the images last given to tc_runner_score. `times` needs a place for
 * each of the net's layers. */
tc_status tc_runner_profile(tc_runner *runner, tc_stage_time *times, size_t *count);

/* ---- Training ---- */

typedef struct tc_trainer tc_trainer;

typedef struct tc_examples {
    const float *images;
    const int *labels; /* a class index for each image */
    size_t count;
} tc_examples;

/* Each time an image is drawn it is changed at random, uniformly within these bounds. */
typedef struct tc_augmentation {
    float rotation; /* degrees either way */
    float scale;    /* as a share of the size */
    float stretch;  /* wider and lower by this share, or the reverse */
    float shift;    /* as a share of the size */
    float gain;     /* as a share of each value */
    float offset;   /* added to each value */
    float colour;   /* a further gain and offset, drawn for each channel */
    bool mirror;    /* left for right, half of the time */
    bool flip;      /* top for bottom, half of the time */
} tc_augmentation;

typedef enum tc_optimizer {
    TC_ADAM, /* beta 0.9 and 0.999, epsilon 1e-8 */
    TC_SGD   /* plain descent */
} tc_optimizer;

/* Zero in any field means its default. */
typedef struct tc_trainer_options {
    size_t batch; /* the most images in a step (default 32) */
    tc_optimizer optimizer;
    float weight_decay;         /* each step shrinks the weights by rate * weight_decay */
    const float *class_weights; /* what an image of each class counts for (default 1) */
    tc_augmentation augmentation;
    uint64_t seed; /* of augmentation and dropout */
    tc_method method;
} tc_trainer_options;

/* `options` may be NULL. The examples must outlive the trainer: they are copied to the device if
 * they fit, and otherwise sent a batch at a time, to the same result. */
tc_status tc_trainer_create(tc_device *device, const tc_net *net, const tc_examples *examples,
                            const tc_trainer_options *options, tc_trainer **trainer);
void tc_trainer_destroy(tc_trainer *trainer);

/* One step down the cross-entropy of the `count` examples named. Each counts for its class's weight
 * over the mean weight of all the trainer's examples. It may return before the work is done. */
tc_status tc_trainer_step(tc_trainer *trainer, const size_t *examples, size_t count, float rate);

/* The mean loss of the steps since the last call. Fails with TC_DIVERGED if it is not finite. */
tc_status tc_trainer_loss(tc_trainer *trainer, double *loss);

/* Copies the current weights into `net`, which has the same layers. Fails with TC_DIVERGED, leaving
 * the net as it was, if one is not finite. */
tc_status tc_trainer_fetch(tc_trainer *trainer, tc_net *net);

/* The reverse: takes the net's weights. The optimizer keeps its state. */
tc_status tc_trainer_load(tc_trainer *trainer, const tc_net *net);

/* Writes the latest step's gradient, laid out as tc_net_weights is. */
tc_status tc_trainer_gradient(tc_trainer *trainer, float *gradient);

#ifdef __cplusplus
}
#endif
#endif
