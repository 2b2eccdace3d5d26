/* Two convolutions in one launch, joined by a line buffer (see kernels/lines.h). */
#ifndef TERCET_OPS_LINE_BUFFER_H
#define TERCET_OPS_LINE_BUFFER_H

#include "ops/convolution.h"

typedef struct LinesPlan {
    const Variant *variant; /* NULL if the two cannot be joined */
    bool is_faster;         /* than the two apart */
    Tiling tiling;
    Map ring;
    int ring_floats;
    Reach reach; /* of the first convolution */
} LinesPlan;

LinesPlan lines_plan(const tc_device *device, const ConvolutionPlan *first,
                     const ConvolutionPlan *second);

/* The floats of all rings, for launches of up to that many images. They start as zeros. */
size_t lines_ring_floats(const tc_device *device, const LinesPlan *plan, int images);

typedef struct LinesLink {
    const ConvolutionPlan *plan;
    Slice prepared; /* its weights */
} LinesLink;

void lines_add(Sequence *sequence, const LinesPlan *plan, int images, Maps in, LinesLink first,
               Slice rings, LinesLink second, Maps out);

#endif
