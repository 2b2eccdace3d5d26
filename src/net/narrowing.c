#include "net/narrowing.h"

static tc_status begin_stage(Store *store, const Plan *plan, const tc_net *net, int index,
                             Algorithm algorithm, NarrowStage *narrow) {
    const Stage *stage = &plan->stages[index];
    const tc_layer *layer = &net->layers[stage->layer];
    const tc_tensor *tensors = net_tensor_of(net, stage->layer, 0);
    NarrowJob job = {.code = {.format = FORMAT_HALF},
                     .in = plan->maps[index].shape,
                     .out = plan->maps[index + 1].shape,
                     .in_pitch = plan->maps[index].map.pixel,
                     .size = layer->size,
                     .stride = layer->stride,
                     .padding = layer->padding,
                     .pools = stage->window.height == 2,
                     .clamp = stage->window.clamp,
                     .images = plan->batch,
                     .algorithm = algorithm};
    NarrowWeights weights = {tensors[TENSOR_WEIGHT].values, tensors[TENSOR_BIAS].values, NULL};
    if (layer->is_int8) {
        const float *input = tensors[TENSOR_INPUT].values;
        if (!(input[0] >= NARROW_SMALLEST_SCALE && input[1] >= 0 && input[1] <= UINT8_MAX))
            return FAIL(TC_BAD_DATA, "layer %d has no step and zero for its input",
                        stage->layer + 1);
        job.code = (Code){FORMAT_BYTE, input[0], (int)input[1]};
        weights.steps = tensors[TENSOR_STEP].values;
    }
    TRY(narrow_plan(store->device, job, &narrow->plan));
    narrow->weights = narrow_upload(store, &narrow->plan, weights);
    return store->status;
}

bool narrowing_skips(const Plan *plan, int map) {
    return map > 0 && map < plan->count && stage_has_weights(&plan->stages[map - 1]) &&
           stage_has_weights(&plan->stages[map]);
}

/* The maps of bytes are small enough to stay in cache whole, so a line buffer is used only if asked
 * for. */
tc_status narrowing_begin(Store *store, const Plan *plan, const tc_net *net, tc_method method,
                          NarrowStage *stages) {
    const Algorithm algorithm = method == TC_METHOD_BEST ? ALGORITHM_CHEAPEST
                                : method == TC_METHOD_WINOGRAD || method == TC_METHOD_FUSED
                                    ? ALGORITHM_WINOGRAD
                                    : ALGORITHM_DIRECT;
    for (int i = 0; i < plan->count; i++) {
        if (stage_has_weights(&plan->stages[i]))
            TRY(begin_stage(store, plan, net, i, algorithm, &stages[i]));
        if (method == TC_METHOD_LINES && narrowing_skips(plan, i) &&
            !(i > 1 && stages[i - 2].lines))
            stages[i - 1].lines =
                narrow_lines_variant_for(store->device, &stages[i - 1].plan, &stages[i].plan);
    }
    return TC_OK;
}

void narrowing_allocate(Store *store, const Plan *plan, int images, NarrowStage *stages) {
    for (int i = 0; i < plan->count; i++) {
        const NarrowPlan *narrow = &stages[i].plan;
        if (stage_has_weights(&plan->stages[i]))
            stages[i].input = narrow_allocate_input(
                store, narrow,
                i > 0 && stages[i - 1].lines ? narrow_ring_words(store->device, narrow, images)
                                             : narrow_input_words(narrow, images));
    }
}

static NarrowOutput output_into(const Plan *plan, int map, const Maps *maps,
                                const NarrowStage *stages) {
    return narrowing_skips(plan, map)
               ? (NarrowOutput){.next = &stages[map].plan, .slice = stages[map].input}
               : (NarrowOutput){.slice = maps[map].slice, .floats = maps[map].map};
}

int narrowing_add(Sequence *sequence, const Plan *plan, int index, int images, const Maps *maps,
                  const NarrowStage *stages) {
    const NarrowStage *stage = &stages[index];
    const NarrowOutput out = output_into(plan, index + 1, maps, stages);
    if (!narrowing_skips(plan, index))
        narrow_add_encoding(sequence, &stage->plan, images, maps[index], stage->input);
    if (!stage->lines) {
        narrow_add(sequence, &stage->plan, images, stage->input, stage->weights, out);
        return index + 1;
    }
    narrow_add_lines(sequence, stage->lines, &stage->plan, images, stage->input,
                     (Slice[]){stage[0].weights, stage[1].weights}, out,
                     output_into(plan, index + 2, maps, stages));
    return index + 2;
}
