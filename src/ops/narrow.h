/* Convolutions and dense layers of bytes or half floats (see kernels/parts/narrow.h). */
#ifndef TERCET_OPS_NARROW_H
#define TERCET_OPS_NARROW_H

#include "kernels/parts/narrow.h"
#include "ops/convolution.h"
#include "ops/store.h"

/* Bounds on a byte layer's input step times its weight step, and on its bias in those units. */
#define NARROW_SMALLEST_SCALE 1e-30F
#define NARROW_LARGEST_BIAS 0x1p28

/* What a layer's input is stored as. A byte stands for step * (byte - zero). */
typedef struct Code {
    int format;
    float step;
    int zero;
} Code;

typedef struct NarrowJob {
    Code code;
    tc_shape in, out;          /* `out` is after pooling */
    int in_pitch;              /* floats or channels in a pixel of what makes the input */
    int size, stride, padding; /* a size of 0 for a dense layer */
    bool pools;
    Clamp clamp;
    int images; /* the most that a launch will have */
    Algorithm algorithm;
} NarrowJob;

typedef struct NarrowPlan {
    NarrowJob job;
    Narrow conv; /* `in` is the encoded input's layout; `out` and the encoding are left open */
    const Variant *variant;
    int winograd_side; /* of its tiles; 0 for the definition */
    bool stacks_rows;
    int flat_channels; /* not 0 if a dense layer takes an unpadded input as one long pixel */
    int stored_zero;   /* the byte for 0, in the signedness of the device */
} NarrowPlan;

tc_status narrow_plan(const tc_device *device, NarrowJob job, NarrowPlan *plan);

/* Of a Winograd tile. */
static inline int narrow_positions(const NarrowPlan *plan) {
    return (plan->winograd_side + 2) * (plan->winograd_side + 2);
}

/* A dense layer computes whole windows of images, so its maps need room for this many. */
static inline int narrow_room(int images) {
    return round_up(images, 4);
}

/* A buffer for the encoded input of that many images, blank in its margins. */
Slice narrow_allocate_input(Store *store, const NarrowPlan *plan, size_t words);
size_t narrow_input_words(const NarrowPlan *plan, int images);

/* A layer's weights as a net has them. `steps` is NULL for half floats. */
typedef struct NarrowWeights {
    const float *weights, *bias, *steps;
} NarrowWeights;

/* Writes the whole number, from -127 to 127, that each weight is of its output's step. */
void narrow_count_steps(const float *weights, size_t count, const float *steps, size_t outputs,
                        int8_t *wholes);

Slice narrow_upload(Store *store, const NarrowPlan *plan, NarrowWeights weights);

void narrow_add_encoding(Sequence *sequence, const NarrowPlan *plan, int images, Maps in,
                         Slice encoded);

/* Where a layer's output goes: straight into the next narrow layer's input, or else into floats. */
typedef struct NarrowOutput {
    const NarrowPlan *next;
    Slice slice;
    Map floats;
} NarrowOutput;

void narrow_add(Sequence *sequence, const NarrowPlan *plan, int images, Slice encoded,
                Slice weights, NarrowOutput out);

/* ---- Two joined by a line buffer ---- */

/* NULL if they cannot be. */
const Variant *narrow_lines_variant_for(const tc_device *device, const NarrowPlan *first,
                                        const NarrowPlan *second);

/* The rings are allocated as the second layer's input. */
size_t narrow_ring_words(const tc_device *device, const NarrowPlan *second, int images);

/* `out` is the second layer's, and `joint` has it with the rings. */
void narrow_add_lines(Sequence *sequence, const Variant *variant, const NarrowPlan *first,
                      int images, Slice encoded, const Slice weights[2], NarrowOutput joint,
                      NarrowOutput out);

#endif
