/* How a net runs on a device: its layers grouped into stages, and the layout between each two. */
#ifndef TERCET_NET_PLAN_H
#define TERCET_NET_PLAN_H

#include "net/net.h"
#include "ops/line_buffer.h"
#include "ops/pooling.h"

typedef enum StageKind {
    STAGE_CONVOLUTION,
    STAGE_DENSE,
    STAGE_POOL, /* or a clamp alone */
    STAGE_TANH,
    STAGE_DROPOUT,
    STAGE_BATCH_NORM
} StageKind;

typedef struct Stage {
    StageKind kind;
    int layer, last_layer;
    Window window; /* the pooling and clamp that it ends with */
    float rate;    /* of dropout */
    ConvolutionPlan convolution;
    LinesPlan lines; /* has a variant if the next stage runs inside this one */
    size_t weights;  /* where its weights start among the device's */
    size_t running;  /* and its running mean and variance */
} Stage;

static inline bool stage_has_weights(const Stage *stage) {
    return stage->kind == STAGE_CONVOLUTION || stage->kind == STAGE_DENSE;
}

typedef struct Plan {
    Stage stages[NET_MOST_LAYERS];
    Maps maps[NET_MOST_LAYERS + 1]; /* stage i reads maps[i]; whoever runs it sets the slices */
    int count;
    int batch;
    bool trains;
    size_t trained_floats; /* of the device's weights; the running statistics follow them */
    size_t weight_floats;
} Plan;

/* `plan` starts as zeros. Unless it trains, it leaves out dropout and batch normalisation. */
tc_status plan_make(const tc_device *device, const tc_net *net, size_t batch, tc_method method,
                    bool trains, Plan *plan);

/* The rows of a dense stage's matrix: one for each float of its input, up to the last in use. */
int plan_dense_depth(const Plan *plan, int stage);

/* How many images fit the device at once, at most the plan's batch, if one takes `largest` floats
 * in a single buffer and `total` in all. */
tc_status plan_capacity(const tc_device *device, const Plan *plan, size_t largest, size_t total,
                        int *images);

#endif
