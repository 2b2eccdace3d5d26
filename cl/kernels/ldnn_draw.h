/* Copies a batch of neighbouring samples, from the step's first on and around the end, as
 * sample * scale + shift. Rows are whole vectors. Error: one multiply-add. */
#ifndef TERCET_KERNELS_LDNN_DRAW_H
#define TERCET_KERNELS_LDNN_DRAW_H

#include "dialect/signature.h"
#include "kernels/parts/step.h"

typedef struct {
    int samples, pool_size, pitch;
    int span, spans; /* a gang takes that many floats of a row, which has that many of them */
} ldnn_draw_args;

typedef NoVariant ldnn_draw_variant;

#define ldnn_draw_BUFFERS(READS, WRITES)                                                           \
    READS(Step, step)                                                                              \
    READS(float, pool) READS(float, scales) READS(float, shifts) WRITES(float, batch)
#define ldnn_draw_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(ldnn_draw)

#endif
