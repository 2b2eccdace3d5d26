/* A perceptron's layers as the kernel of per-image descent has them: all but the first matrix. */
#ifndef TERCET_NET_SGD_LAYERS_H
#define TERCET_NET_SGD_LAYERS_H

#include "kernels/sgd_steps.h"
#include "net/net.h"
#include "ops/store.h"

typedef struct SgdLayers {
    sgd_steps_args args;
    SgdState state;
} SgdLayers;

/* Describes the layers and the activation, or says why the net is no perceptron. */
tc_status sgd_layers_describe(const tc_device *device, const tc_net *net, SgdLayers *described);

/* Copies a net's weights, from its first bias on, from `values` to `packed`, or back. */
void sgd_layers_exchange(const SgdLayers *described, float *values, float *packed, bool packs);

#endif
