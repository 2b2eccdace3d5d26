/* Convolutions: choosing an algorithm and its tiles, and launching them. */
#ifndef TERCET_OPS_CONVOLUTION_H
#define TERCET_OPS_CONVOLUTION_H

#include "kernels/parts/convolution.h"
#include "ops/maps.h"

typedef enum Algorithm {
    ALGORITHM_CHEAPEST,
    ALGORITHM_DIRECT,
    ALGORITHM_WINOGRAD /* where it applies */
} Algorithm;

typedef struct ConvolutionJob {
    int channels, in_pitch; /* of the input */
    tc_shape out;           /* after pooling */
    int size, stride, padding;
    bool pools;
    Clamp clamp;
    int images; /* how many to choose for; a launch may have any number */
    Algorithm algorithm;
} ConvolutionJob;

typedef struct ConvolutionPlan {
    ConvolutionJob job;
    Convolution conv; /* without its maps */
    const Variant *variant;
    int m; /* the side of a Winograd tile, or 0 */
    Tiling tiling;
    double cost;
    Reach reach;
    size_t weight_floats;      /* laid out as kernels/parts/convolution.h says */
    size_t transformed_floats; /* 0 if the weights are used as they are */
} ConvolutionPlan;

ConvolutionPlan convolution_plan(const tc_device *device, ConvolutionJob job);

/* Gives the weights in the form that convolution_add takes. `transformed` starts as zeros. */
Slice convolution_prepare(Sequence *sequence, const ConvolutionPlan *plan, Slice weights,
                          Slice transformed);

/* `routes`, which may be empty, lie as `out` does. */
void convolution_add(Sequence *sequence, const ConvolutionPlan *plan, int images, Maps in,
                     Slice prepared, Maps out, Slice routes);

/* A plan's arguments for a kernel. */
Convolution convolution_between(const ConvolutionPlan *plan, Map in, Map out);

/* What direct tiles of that many columns read. */
Reach convolution_direct_reach(const Convolution *conv, int columns);

/* Costs are in vector operations. This is of one direct tile, INFINITY if such tiles cannot do the
 * convolution; `tiles` gets how many an image has. */
double convolution_direct_cost(const tc_device *device, const ConvolutionPlan *plan, TileShape tile,
                               double *tiles);

/* Of one Winograd run. */
double convolution_run_cost(const tc_device *device, const Convolution *conv, Tiling tiling,
                            RunShape run);

/* With `blocks` of 0 if such runs cannot do the convolution, or do not fit the scratch. */
Tiling convolution_tiling(const tc_device *device, const Convolution *conv, RunShape run,
                          bool takes_all_blocks);
int convolution_scratch(Tiling tiling, int m);

#endif
