/* Per-image descent for a multi-layer perceptron, as in the skin-lesion paper.
 *
 * Each step takes one image down half the squared distance from its scores to targets of 1 for its
 * class and -1 for the others; a single score has the target 1 for class 1, and -1 for class 0. The
 * gradient's norm, over all layers, is clipped.
 *
 * The first layer's matrix is not touched at each step. The steps work on the products of the
 * images with it and with each other, a block of images at a time, which is the same algorithm in
 * another order of additions. */
#ifndef TERCET_SGD_H
#define TERCET_SGD_H

#include "tercet/net.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tc_sgd tc_sgd;

/* Zero in any field means its default. */
typedef struct tc_sgd_options {
    float clip; /* the most that the gradient's norm may be (default 5) */
    /* Images in a block. By default a set of up to 4096 is one block, whose products are computed
     * once for all epochs; a larger set goes 128 at a time, so that its cost stays linear. */
    size_t block;
} tc_sgd_options;

/* The net is up to six dense layers, with the same activation between each two. `options` may be
 * NULL. The examples must outlive the result. */
tc_status tc_sgd_create(tc_device *device, const tc_net *net, const tc_examples *examples,
                        const tc_sgd_options *options, tc_sgd **sgd);
void tc_sgd_destroy(tc_sgd *sgd);

/* Takes a step for each example named, in order, at one rate for the first layer and another for
 * the rest. `scores` gets each example's scores from just before its step; so with both rates 0
 * this scores examples that are held out, at little cost. Fails with TC_DIVERGED if one is not
 * finite. */
tc_status tc_sgd_steps(tc_sgd *sgd, const size_t *examples, size_t count, float first_rate,
                       float rate, float *scores);

/* Copies the current weights into `net`, which has the same layers. This takes a pass over the
 * examples, and later steps round differently after it. */
tc_status tc_sgd_fetch(tc_sgd *sgd, tc_net *net);

#ifdef __cplusplus
}
#endif
#endif
