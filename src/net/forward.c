#include "net/forward.h"

#include "core/hash.h"

Pointwise forward_dropout(const Stage *stage, Slice step) {
    return (Pointwise){.formula = POINTWISE_DROPOUT,
                       .rate = stage->rate,
                       .random_stream = (int)(hash_mix(stage->layer) >> 33),
                       .step = step};
}

static void add_dense(Sequence *sequence, const Plan *plan, int index, int images, Maps in,
                      Maps out, Slice weights) {
    const int depth = plan_dense_depth(plan, index);
    const int pitch = pitch_of(sequence->device, out.shape.channels);
    matrix_add_product(sequence, &(Product){.rows = images,
                                            .columns = out.shape.channels,
                                            .depth = depth,
                                            .a = maps_as_matrix(in),
                                            .b = {weights, pitch},
                                            .c = maps_as_matrix(out),
                                            .bias = slice_after(weights, (size_t)depth * pitch),
                                            .clamp = plan->stages[index].window.clamp,
                                            .usual_rows = plan->batch});
}

int forward_add(Sequence *sequence, const Plan *plan, int index, int images, const Maps *maps,
                const StageBuffers *buffers) {
    const Stage *stage = &plan->stages[index];
    const StageBuffers *own = &buffers[index];
    const Maps in = maps[index];
    const Maps out = maps[index + 1];
    if (stage->lines.variant) {
        lines_add(sequence, &stage->lines, images, in,
                  (LinesLink){&stage->convolution, own->weights}, own->rings,
                  (LinesLink){&stage[1].convolution, own[1].weights}, maps[index + 2]);
        return index + 2;
    }
    switch (stage->kind) {
    case STAGE_CONVOLUTION:
        convolution_add(sequence, &stage->convolution, images, in, own->weights, out, own->routes);
        break;
    case STAGE_DENSE:
        add_dense(sequence, plan, index, images, in, out, own->weights);
        break;
    case STAGE_POOL:
        pooling_add(sequence, stage->window, images, in, out, own->routes);
        break;
    case STAGE_TANH:
        pointwise_add(sequence, (Pointwise){.formula = POINTWISE_TANH}, images, in, out);
        break;
    case STAGE_DROPOUT:
        pointwise_add(sequence, forward_dropout(stage, own->step), images, in, out);
        break;
    case STAGE_BATCH_NORM:
        batch_norm_add(sequence, &own->norm, images, in, out);
        break;
    }
    return index + 1;
}
