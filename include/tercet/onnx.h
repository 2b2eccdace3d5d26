/* Classifiers to and from ONNX files. This is part of the library tercet-io. In a build without
 * protobuf-c, both functions fail with TC_UNAVAILABLE. */
#ifndef TERCET_ONNX_H
#define TERCET_ONNX_H

#include "tercet/classifier.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a graph from "images", [count][channel][row][column] with 0 for black and 1 for white, to
 * "probabilities", [count][class]. It standardises the images itself. An int8 model is refused. */
tc_status tc_onnx_export(const tc_classifier *classifier, const char *path);

/* What a graph does not say of itself. Zero in any field means its default. A file that
 * tc_onnx_export wrote needs none of them. */
typedef struct tc_onnx_options {
    const char *app;            /* the program that the model is for */
    const char *const *classes; /* in the order of the scores; by default "0", "1" and so on */
    int class_count;
    int width, height; /* if the graph leaves them open */
    /* The graph is fed (white * value - mean) / deviation, for values from 0 to 1. By default white
     * is 1, unless the graph takes uint8 or begins by scaling bytes down: then it is 255. */
    double white, mean[3], deviation[3];
    tc_standardisation standardisation; /* TC_BY_PICTURE takes the place of those three */
    bool is_bgr; /* the graph's first channel is blue, as is the first mean */
    tc_ct_window window;
    const char *output;   /* where the model will be saved: refused if the weights lie there */
    tc_listener listener; /* hears what was assumed */
} tc_onnx_options;

/* Reads a plain chain of the layers that net.h has. Anything else fails with TC_BAD_DATA, and the
 * message names the operator. Weights may lie in a file beside `path`. `options` may be NULL. */
tc_status tc_onnx_import(const char *path, const tc_onnx_options *options,
                         tc_classifier **classifier);

#ifdef __cplusplus
}
#endif
#endif
