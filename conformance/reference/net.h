/* A whole net, a layer at a time, from its public description. Dropout is left out. */
#ifndef TERCET_CONFORMANCE_REFERENCE_NET_H
#define TERCET_CONFORMANCE_REFERENCE_NET_H

#include "reference/arena.h"
#include "reference/layers.h"
#include "tercet/net.h"

typedef struct ReferenceNet {
    const tc_net *net;
    double *weights; /* laid out as tc_net_weights */
    Arena *arena;
    bool uses_fp16;

    /* From the latest forward pass. */
    Volume *maps, *routes;
    Norm *measured;
    double margin; /* how near any maximum or clamp came to going the other way */
} ReferenceNet;

ReferenceNet reference_net(const tc_net *net, Arena *arena);

/* Returns the scores. In training, batch normalisation uses the batch's statistics, and moves the
 * running ones towards them. */
Volume reference_net_forward(ReferenceNet *net, Volume images, bool trains);

/* Follows a forward pass in training. Returns the gradient, laid out as the weights. */
double *reference_net_back(const ReferenceNet *net, Volume score_gradient);

#endif
