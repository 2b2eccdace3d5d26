/* The gradients of a convolution, from the gradient of its output and the routes that it kept. */
#ifndef TERCET_OPS_CONVOLUTION_GRADIENT_H
#define TERCET_OPS_CONVOLUTION_GRADIENT_H

#include "ops/convolution.h"
#include "ops/store.h"

/* ---- Of the weights and bias ---- */

typedef struct FilterGradient {
    const Variant *variant;
    int most_slices;
    Slice partial;
} FilterGradient;

FilterGradient filter_gradient_create(Store *store, const ConvolutionPlan *plan, int images);

/* `result` lies as the weights do. */
void filter_gradient_add(Sequence *sequence, const ConvolutionPlan *plan,
                         const FilterGradient *work, int images, Maps in, Maps gradient,
                         Slice routes, Slice result);

/* ---- Of the input ---- */

/* It is itself a convolution: of the unpooled gradient, spread out by the stride, with the filters
 * turned half round and their inputs and outputs exchanged. */
typedef struct InputGradient {
    ConvolutionPlan plan;
    Maps spread;
    Slice turned, transformed;
} InputGradient;

/* Leaves `spread` laid out, and allocates nothing. */
tc_status input_gradient_plan(const tc_device *device, const ConvolutionPlan *plan, tc_shape in,
                              InputGradient *work);
void input_gradient_allocate(Store *store, InputGradient *work, int images);

void input_gradient_add(Sequence *sequence, const ConvolutionPlan *plan, const InputGradient *work,
                        int images, Slice weights, Maps gradient, Slice routes, Maps result);

#endif
