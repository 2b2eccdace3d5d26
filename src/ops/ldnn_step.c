#include <string.h>

#include "core/memory.h"
#include "kernels/ldnn_draw.h"
#include "kernels/ldnn_errors.h"
#include "kernels/ldnn_shards.h"
#include "ops/ldnn.h"
#include "ops/learning.h"
#include "ops/matrix.h"

enum {
    WIDEST_TILE = 4 /* vectors */
};

static int shard_size(const LdnnLesson *lesson) {
    return round_up(divide_up(lesson->batch, lesson->shards), SHARD_STEP);
}

static int shard_count(const LdnnLesson *lesson) {
    return divide_up(lesson->batch, shard_size(lesson));
}

static int shard_strands(const tc_device *device, int unit_pitch) {
    const int gangs = device->traits.target == ON_GPU ? ldnn_shards_kernel.variants->gangs : 1;
    return larger(gangs / (unit_pitch / device->traits.lanes), 1);
}

static size_t weight_floats(const LdnnTrainer *trainer) {
    return (size_t)trainer->lesson.net.inputs * trainer->unit_pitch;
}

static tc_status place_values(LdnnTrainer *trainer, const float *scales, const float *shifts,
                              const float *weights) {
    const int inputs = trainer->lesson.net.inputs;
    const size_t units = ldnn_unit_count(trainer->lesson.net);
    AUTO_FREE float *padded = NULL;
    TRY(ALLOCATE(padded, weight_floats(trainer)));
    for (size_t k = 0; k < (size_t)inputs; k++)
        memcpy(padded + k * trainer->unit_pitch, weights + k * units, units * sizeof *weights);
    TRY(slice_write(trainer->weights, padded, weight_floats(trainer)));
    TRY(slice_write(trainer->scales, scales, inputs));
    TRY(slice_write(slice_after(trainer->scales, inputs), &(float){1}, 1)); /* for the answers */
    return slice_write(trainer->shifts, shifts, inputs);
}

tc_status ldnn_trainer_create(Store *store, const LdnnLesson *lesson, Pool pool,
                              const float *scales, const float *shifts, const float *weights,
                              LdnnTrainer *trainer) {
    const tc_device *device = store->device;
    const size_t batch = lesson->batch;
    *trainer = (LdnnTrainer){.lesson = *lesson,
                             .pool = pool,
                             .sample_pitch = ldnn_sample_pitch(device, lesson->net.inputs),
                             .unit_pitch = pitch_of(device, ldnn_unit_count(lesson->net))};
    trainer->scales = store_floats(store, trainer->sample_pitch);
    trainer->shifts = store_floats(store, trainer->sample_pitch);
    trainer->weights = store_floats(store, weight_floats(trainer));
    trainer->gradient = store_floats(store, weight_floats(trainer));
    trainer->momenta = store_floats(store, weight_floats(trainer));
    trainer->energies = store_floats(store, lesson->momentum > 0 ? 0 : weight_floats(trainer));
    trainer->batch = store_floats(store, batch * trainer->sample_pitch);
    trainer->squares = store_floats(store, batch);
    if (lesson->shards) {
        const size_t shards = shard_count(lesson);
        const size_t rows =
            (size_t)(shard_strands(device, trainer->unit_pitch) + 1) * SHARD_STEP + 1;
        trainer->shard_work = store_floats(store, shards * rows * trainer->unit_pitch);
        trainer->shard_moves = store_floats(store, shards * weight_floats(trainer));
    } else {
        trainer->logits = store_floats(store, batch * (trainer->unit_pitch + device->traits.lanes));
        trainer->deltas = store_floats(store, batch * trainer->unit_pitch);
    }
    TRY(store->status);
    return place_values(trainer, scales, shifts, weights);
}

static void add_draw(Sequence *sequence, const LdnnTrainer *trainer, Slice step) {
    const tc_device *device = sequence->device;
    const int span = device->traits.target == ON_GPU ? device->traits.lanes : trainer->sample_pitch;
    const ldnn_draw_args args = {.samples = trainer->lesson.batch,
                                 .pool_size = trainer->pool.size,
                                 .pitch = trainer->sample_pitch,
                                 .span = span,
                                 .spans = trainer->sample_pitch / span};
    LAUNCH(sequence, ldnn_draw,
           grid_spread(device, ldnn_draw_kernel.variants, args.samples * args.spans), args,
           .step = step, .pool = trainer->pool.slice, .scales = trainer->scales,
           .shifts = trainer->shifts, .batch = trainer->batch);
}

static double any_cost(const tc_device *device, const Variant *variant, const void *job) {
    (void)device, (void)variant, (void)job;
    return 1;
}

/* The scratch that ldnn_judge needs for one sample of each gang. */
static int judging_floats(const tc_device *device, const Variant *variant, Ldnn net) {
    return 2 * grid_gangs(device, variant) * pitch_of(device, net.groups);
}

/* A processor's register tiles are two or four vectors wide. The paper's 200 units leave one vector
 * over, which costs less alone than in a tile that is mostly empty. */
static void add_product(Sequence *sequence, Product product) {
    const Traits *traits = &sequence->device->traits;
    const int vectors = product.columns / traits->lanes;
    if (traits->target != ON_GPU && vectors > WIDEST_TILE && vectors % WIDEST_TILE == 1) {
        Product last = product;
        last.columns = traits->lanes;
        product.columns -= last.columns;
        last.b.slice = slice_after(product.b.slice, product.columns);
        last.c.slice = slice_after(product.c.slice, product.columns);
        matrix_add_product(sequence, &last);
    }
    matrix_add_product(sequence, &product);
}

static void add_exact_gradient(Sequence *sequence, const LdnnTrainer *trainer, Slice step) {
    const tc_device *device = sequence->device;
    const LdnnLesson *lesson = &trainer->lesson;
    const Matrix batch = {trainer->batch, trainer->sample_pitch};
    const int pitch = trainer->unit_pitch;
    const int logit_pitch = pitch + device->traits.lanes;
    add_product(sequence, (Product){.rows = lesson->batch,
                                    .columns = pitch,
                                    .depth = lesson->net.inputs,
                                    .a = batch,
                                    .b = {trainer->weights, pitch},
                                    .c = {trainer->logits, logit_pitch},
                                    .clamp = NO_CLAMP});

    const Variant *variant = grid_choose(device, &ldnn_errors_kernel, any_cost, NULL);
    const int together = ((const ldnn_errors_variant *)variant->values)->samples;
    Grid grid = grid_spread(device, variant, divide_up(lesson->batch, together));
    grid.scratch_floats = together * judging_floats(device, variant, lesson->net);
    const ldnn_errors_args args = {.net = lesson->net,
                                   .loss = lesson->loss,
                                   .samples = lesson->batch,
                                   .samples_a_group = divide_up(lesson->batch, grid.groups),
                                   .sample_pitch = trainer->sample_pitch,
                                   .unit_pitch = pitch,
                                   .logit_pitch = logit_pitch};
    LAUNCH(sequence, ldnn_errors, grid, args, .step = step, .batch = trainer->batch,
           .logits = trainer->logits, .deltas = trainer->deltas, .squares = trainer->squares);

    add_product(sequence, (Product){.rows = lesson->net.inputs,
                                    .columns = pitch,
                                    .depth = lesson->batch,
                                    .a = batch,
                                    .a_is_transposed = true,
                                    .b = {trainer->deltas, pitch},
                                    .c = {trainer->gradient, pitch},
                                    .clamp = NO_CLAMP});
}

static void add_merged_shards(Sequence *sequence, const LdnnTrainer *trainer, Slice step) {
    const tc_device *device = sequence->device;
    const LdnnLesson *lesson = &trainer->lesson;
    const Variant *variant = ldnn_shards_kernel.variants;
    const int judging = judging_floats(device, variant, lesson->net);
    const int staged = SHARD_STEP * trainer->sample_pitch;
    const int spare = device->traits.scratch_floats - judging - staged;
    const bool stages = !lesson->shuns_local_memory && spare >= 0;
    const ldnn_shards_args args = {
        .net = lesson->net,
        .loss = lesson->loss,
        .samples = lesson->batch,
        .shard_size = shard_size(lesson),
        .sample_pitch = trainer->sample_pitch,
        .unit_pitch = trainer->unit_pitch,
        .strands = shard_strands(device, trainer->unit_pitch),
        .stages = stages,
        .local_inputs = stages ? smaller(spare / trainer->unit_pitch, lesson->net.inputs) : 0,
        .local_samples = judging,
        .local_weights = judging + (stages ? staged : 0),
        .rate = lesson->shard_rate};
    const Grid grid = {variant, shard_count(lesson),
                       args.local_weights + args.local_inputs * args.unit_pitch};
    LAUNCH(sequence, ldnn_shards, grid, args, .step = step, .batch = trainer->batch,
           .weights = trainer->weights, .work = trainer->shard_work, .moves = trainer->shard_moves,
           .squares = trainer->squares);
    const int floats = (int)weight_floats(trainer);
    matrix_add_row_sum(sequence, (Matrix){trainer->shard_moves, floats}, grid.groups, floats,
                       trainer->gradient);
}

void ldnn_add_step(Sequence *sequence, const LdnnTrainer *trainer, Slice step) {
    add_draw(sequence, trainer, step);
    if (trainer->lesson.shards)
        add_merged_shards(sequence, trainer, step);
    else
        add_exact_gradient(sequence, trainer, step);
    const Descent descent = {.floats = weight_floats(trainer),
                             .weight_decay = trainer->lesson.weight_decay,
                             .momentum = trainer->lesson.momentum,
                             .gradient = trainer->gradient,
                             .momenta = trainer->momenta,
                             .energies = trainer->energies};
    learning_add_descent(sequence, step, &descent, trainer->weights);
}

tc_status ldnn_trainer_read(const LdnnTrainer *trainer, Slice matrix, float *values) {
    const size_t units = ldnn_unit_count(trainer->lesson.net);
    AUTO_FREE float *padded = NULL;
    TRY(ALLOCATE(padded, weight_floats(trainer)));
    TRY(slice_read(matrix, padded, weight_floats(trainer)));
    for (size_t k = 0; k < (size_t)trainer->lesson.net.inputs; k++)
        memcpy(values + k * units, padded + k * trainer->unit_pitch, units * sizeof *values);
    return TC_OK;
}
