#include "harness/lessons.h"

#include <string.h>

#include "kernels/ldnn_shards.h"

enum {
    KEY = 20160,
    SPARE_SAMPLES = 5 /* the batch starts after them, less one, and runs round the pool's end */
};

double *lesson_weights(Check *check, Ldnn net) {
    const size_t units = ldnn_unit_count(net);
    const float reach = 2 / sqrtf((float)net.inputs);
    double *weights = check_uniform(check, net.inputs * units, -reach, reach);
    for (size_t u = 0; u < units; u++)
        weights[(net.inputs - 1) * units + u] = (float)(log(net.units) - 1);
    return weights;
}

/* Each shard moves its own copy of the weights; an exact gradient is one shard that never moves. */
static void expect(Check *check, const LdnnLesson *lesson, const Rehearsal *rehearsal,
                   double *squares) {
    const Ldnn net = lesson->net;
    const size_t count = (size_t)net.inputs * ldnn_unit_count(net);
    const int shard_size =
        round_up(divide_up(lesson->batch, larger(lesson->shards, 1)), SHARD_STEP);
    const ReferenceLdnn own = reference_ldnn(&check->arena, net, check_zeros(check, count));
    double *step = check_zeros(check, count);
    for (int i = 0; i < lesson->batch; i++) {
        if (i % shard_size == 0)
            memcpy(own.weights, rehearsal->reference.weights, count * sizeof *own.weights);
        squares[i] = reference_ldnn_gradient(
            &own, lesson->loss, rehearsal->batch + (size_t)i * (net.inputs + 1), KEY, i, step);
        const bool ends_step =
            i + 1 == lesson->batch || (lesson->shards && (i + 1) % SHARD_STEP == 0);
        for (size_t w = 0; ends_step && w < count; w++) {
            rehearsal->gradient[w] += step[w];
            own.weights[w] -= lesson->shard_rate * step[w];
            step[w] = 0;
        }
    }
}

static tc_status set_up(Check *check, const LdnnLesson *lesson, float rate, Rehearsal *rehearsal) {
    const Ldnn net = lesson->net;
    const size_t pitch = ldnn_sample_pitch(check->device, net.inputs);
    const int size = lesson->batch + SPARE_SAMPLES;
    const Step step = {.rate = rate,
                       .momentum_correction = 1,
                       .energy_correction = 1,
                       .first_image = SPARE_SAMPLES + 1,
                       .random_key = KEY};
    double *pool = check_uniform(check, size * pitch, -1, 1);
    double *scales = check_uniform(check, net.inputs, 0.5F, 1.5F);
    double *shifts = check_uniform(check, net.inputs, -0.2F, 0.2F);
    scales[net.inputs - 1] = 0;
    shifts[net.inputs - 1] = 1;
    for (int i = 0; i < size; i++)
        pool[i * pitch + net.inputs] = random_below(&check->random, 1 << net.heads);
    double *next = rehearsal->batch = check_zeros(check, (size_t)lesson->batch * (net.inputs + 1));
    for (int i = 0; i < lesson->batch; i++) {
        const double *row = pool + (step.first_image + i) % size * pitch;
        for (int k = 0; k < net.inputs; k++)
            *next++ = row[k] * scales[k] + shifts[k];
        *next++ = row[net.inputs];
    }

    const size_t count = (size_t)net.inputs * ldnn_unit_count(net);
    rehearsal->reference = reference_ldnn(&check->arena, net, lesson_weights(check, net));
    rehearsal->gradient = check_zeros(check, count);
    rehearsal->step = check_input_words(check, &step, sizeof step / sizeof(float));
    const Pool samples = {check_input(check, pool, size * pitch), size, net.inputs};
    TRY(check->status);
    return ldnn_trainer_create(
        &rehearsal->store, lesson, samples, check_floats(check, scales, net.inputs),
        check_floats(check, shifts, net.inputs),
        check_floats(check, rehearsal->reference.weights, count), &rehearsal->trainer);
}

tc_status lesson_rehearse(Check *check, const LdnnLesson *lesson, float rate,
                          Rehearsal *rehearsal) {
    *rehearsal = (Rehearsal){.store = {.device = check->device}};
    TRY(set_up(check, lesson, rate, rehearsal));
    double *squares = check_zeros(check, lesson->batch);
    expect(check, lesson, rehearsal, squares);
    ldnn_add_step(&check->sequence, &rehearsal->trainer, rehearsal->step);
    TRY(check_expect(check, "squared errors", rehearsal->trainer.squares, lesson->batch,
                     (Expected){squares, .absolute = 1e-5, .nmse = 1e-10}));

    /* No delta is above 1. A shard's move is a difference of weights, rounded at each step. */
    const size_t count = (size_t)lesson->net.inputs * ldnn_unit_count(lesson->net);
    const double rounding =
        16 * ROUNDING * lesson->batch +
        (lesson->shards ? 4 * ROUNDING * lesson->batch / SHARD_STEP / lesson->shard_rate : 0);
    float *found = ARENA_NEW(&check->arena, float, count);
    TRY(ldnn_trainer_read(&rehearsal->trainer, rehearsal->trainer.gradient, found));
    return check_compare("gradient", found, count,
                         (Expected){rehearsal->gradient, .absolute = rounding, .nmse = 1e-10});
}
