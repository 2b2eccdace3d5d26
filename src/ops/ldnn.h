/* Running and training the nets that kernels/parts/ldnn.h describes. */
#ifndef TERCET_OPS_LDNN_H
#define TERCET_OPS_LDNN_H

#include "kernels/ldnn_sample.h"
#include "kernels/parts/ldnn.h"
#include "kernels/parts/step.h"
#include "ops/planes.h"
#include "ops/store.h"

static inline int ldnn_unit_count(Ldnn net) {
    return net.heads * net.groups * net.units;
}

/* ---- At every pixel ---- */

/* A net whose inputs are shifted reads of planes. */
typedef struct LdnnMap {
    Ldnn net;
    bool was_dropped;
    const Variant *variant;
    Slice offsets, weights;
} LdnnMap;

/* The inputs' offsets, as the kernels want them. */
Slice ldnn_place_offsets(Store *store, const int *offsets, int inputs);

/* Packs `weights` for the store's device into a map whose net and offsets are set. */
tc_status ldnn_map_pack(Store *store, const float *weights, LdnnMap *map);

/* `out` has a plane a head. The planes have a vector's room after each row. */
void ldnn_add_map(Sequence *sequence, const LdnnMap *map, Planes planes, Planes out);

/* ---- Samples ---- */

typedef struct Pool {
    Slice slice;
    int size, inputs;
} Pool;

/* The floats in a sample's row. */
int ldnn_sample_pitch(const tc_device *device, int inputs);

/* Fills the pool's rows for those spots that lie in `tile`, whose corner is (left, top). */
typedef struct Sampling {
    Slice spots, offsets;
    int count, level, left, top;
} Sampling;

void ldnn_add_sampling(Sequence *sequence, Sampling sampling, Planes tile, Pool pool);

/* ---- Training ---- */

typedef struct LdnnLesson {
    Ldnn net;
    LdnnLoss loss;
    int batch;
    float momentum; /* 0 for Adam */
    float weight_decay;
    int shards; /* 0 for the batch's exact gradient */
    float shard_rate;
    bool shuns_local_memory;
} LdnnLesson;

typedef struct LdnnTrainer {
    LdnnLesson lesson;
    Pool pool;
    int sample_pitch, unit_pitch;
    Slice scales, shifts;                       /* a sample is drawn as value * scale + shift */
    Slice weights, gradient, momenta, energies; /* rows of `unit_pitch` */
    Slice batch, logits, deltas;
    Slice squares; /* each place in the batch adds up its samples' squared errors */
    Slice shard_work, shard_moves;
} LdnnTrainer;

/* `weights` are [input][unit], and `scales` and `shifts` have a value an input. */
tc_status ldnn_trainer_create(Store *store, const LdnnLesson *lesson, Pool pool,
                              const float *scales, const float *shifts, const float *weights,
                              LdnnTrainer *trainer);

/* Draws the batch that the Step names, and descends the sum of its losses. */
void ldnn_add_step(Sequence *sequence, const LdnnTrainer *trainer, Slice step);

/* Reads `matrix`, which is the trainer's weights or gradient, as [input][unit]. */
tc_status ldnn_trainer_read(const LdnnTrainer *trainer, Slice matrix, float *values);

#endif
