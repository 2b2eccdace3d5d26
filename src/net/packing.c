#include "net/packing.h"

#include <string.h>

#include "core/finite.h"
#include "core/memory.h"

typedef struct Exchange {
    const tc_net *net;
    float *values, *packed;
    bool packs;
} Exchange;

/* A tensor's rows come in runs of `run`, which start every `run_step` rows on the device. */
static void exchange_tensor(const Exchange *exchange, int layer, int role, size_t start, int pitch,
                            int run, int run_step) {
    const tc_tensor *tensor = net_tensor_of(exchange->net, layer, role);
    const size_t columns = tensor->extents[tensor->rank - 1];
    float *values = exchange->values + (tensor->values - exchange->net->weights);
    for (size_t row = 0; row < tensor->count / columns; row++, values += columns) {
        float *packed = exchange->packed + start + (row / run * run_step + row % run) * pitch;
        memcpy(exchange->packs ? packed : values, exchange->packs ? values : packed,
               columns * sizeof *values);
    }
}

static void exchange_row(const Exchange *exchange, int layer, int role, size_t start) {
    exchange_tensor(exchange, layer, role, start, 0, 1, 1);
}

static void exchange_all(const Exchange *exchange, const Plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        const Stage *stage = &plan->stages[i];
        const Maps *in = &plan->maps[i];
        const int pitch = plan->maps[i + 1].map.pixel;
        if (stage->kind == STAGE_CONVOLUTION) {
            exchange_tensor(exchange, stage->layer, TENSOR_WEIGHT, stage->weights, pitch, 1, 1);
            exchange_row(exchange, stage->layer, TENSOR_BIAS,
                         stage->weights + stage->convolution.weight_floats - pitch);
        } else if (stage->kind == STAGE_DENSE) {
            exchange_tensor(exchange, stage->layer, TENSOR_WEIGHT, stage->weights, pitch,
                            in->shape.channels, in->map.pixel);
            exchange_row(exchange, stage->layer, TENSOR_BIAS,
                         stage->weights + (size_t)plan_dense_depth(plan, i) * pitch);
        } else if (stage->kind == STAGE_BATCH_NORM) {
            exchange_row(exchange, stage->layer, TENSOR_SCALE, stage->weights);
            exchange_row(exchange, stage->layer, TENSOR_SHIFT, stage->weights + pitch);
            exchange_row(exchange, stage->layer, TENSOR_MEAN, stage->running);
            exchange_row(exchange, stage->layer, TENSOR_VARIANCE, stage->running + pitch);
        }
    }
}

tc_status packing_write(Slice slice, const Plan *plan, const tc_net *net, const float *values) {
    AUTO_FREE float *packed = NULL;
    TRY(ALLOCATE(packed, plan->weight_floats));
    exchange_all(&(Exchange){net, (float *)values, packed, true}, plan);
    return slice_write(slice, packed, plan->weight_floats);
}

Slice packing_upload(Store *store, const Plan *plan, const tc_net *net) {
    const Slice slice = store_floats(store, plan->weight_floats);
    if (slice.buffer)
        store->status = packing_write(slice, plan, net, net->weights);
    return slice;
}

tc_status packing_download(Slice slice, const Plan *plan, const tc_net *net, float *values) {
    AUTO_FREE float *packed = NULL;
    TRY(ALLOCATE(packed, plan->weight_floats));
    TRY(slice_read(slice, packed, plan->weight_floats));
    if (!all_finite(packed, plan->weight_floats))
        return FAIL(TC_DIVERGED, "training has diverged: not all weights are finite numbers; try a "
                                 "lower learning rate");
    exchange_all(&(Exchange){net, values, packed, false}, plan);
    return TC_OK;
}
