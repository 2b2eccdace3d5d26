#include "segment/fit.h"

#include <math.h>

#include "core/finite.h"
#include "core/memory.h"
#include "kernels/parts/descent.h"
#include "tercet/nearest.h"

enum {
    SURVEYED_SAMPLES = 2048, /* give the inputs' means and spreads, and the start */
    KMEANS_ITERATIONS = 8,
    STEPS_A_RUN = 25, /* recorded together, so that the host speaks to the device seldom */
    FEWEST_STEPS = 300,
    WARM_UP_STEPS = 25,
    CPU_SHARDS = 4,
    GPU_SHARDS = 64
};

static const float ORIGINAL_MOMENTUM = 0.5F;
static const float SHARD_RATE = 1e-4F;   /* for a sample, with standardised inputs */
static const double LEAST_SPREAD = 0.02; /* of an input, so that a rare one is not blown up */
static const double START_SLOPE = 4;     /* the logit's rise from one centre to the other */

typedef struct Learner {
    const Fit *fit;
    Classifier *classifier;
    bool is_original;
    Store store;
    Sequence sequence;

    int surveyed, pitch;
    float *samples; /* the pool's first, scaled */
    float *scales, *shifts;
} Learner;

/* ---- The start ---- */

static tc_status survey(Learner *learner) {
    const int inputs = learner->classifier->net.inputs;
    const int count = learner->surveyed = smaller(SURVEYED_SAMPLES, learner->fit->pool.size);
    const size_t pitch = learner->pitch = ldnn_sample_pitch(learner->fit->device, inputs);
    TRY(ALLOCATE(learner->samples, count * pitch));
    TRY(ALLOCATE(learner->scales, inputs));
    TRY(ALLOCATE(learner->shifts, inputs));
    TRY(slice_read(learner->fit->pool.slice, learner->samples, count * pitch));

    AUTO_FREE double *sums = NULL;
    TRY(ALLOCATE(sums, 2 * (size_t)inputs));
    double *squares = sums + inputs;
    float *const end = learner->samples + count * pitch;
    for (const float *sample = learner->samples; sample < end; sample += pitch)
        for (int k = 0; k < inputs; k++) {
            sums[k] += sample[k];
            squares[k] += (double)sample[k] * sample[k];
        }
    for (int k = 0; k < inputs; k++) {
        const bool stays = learner->is_original || k == inputs - 1;
        const double mean = sums[k] / count;
        const double spread =
            sqrt(fmax(squares[k] / count - mean * mean, LEAST_SPREAD * LEAST_SPREAD));
        learner->scales[k] = stays ? 1 : (float)(1 / spread);
        learner->shifts[k] = stays ? 0 : (float)(-mean / spread);
    }
    for (float *sample = learner->samples; sample < end; sample += pitch)
        for (int k = 0; k < inputs; k++)
            sample[k] = sample[k] * learner->scales[k] + learner->shifts[k];
    return TC_OK;
}

/* Copies the samples with that answer, going round again if they are fewer than `least`. If there
 * are none, any will do. Gives their count. */
static int copy_side(const Learner *learner, int head, bool answer, int least, float *rows) {
    const int columns = learner->classifier->net.inputs - 1;
    int count = 0;
    bool takes_any = false;
    for (int round = 0; round == 0 || count < least; round++, takes_any |= count == 0)
        for (int i = 0; i < learner->surveyed && (round == 0 || count < least); i++) {
            const float *sample = learner->samples + (size_t)i * learner->pitch;
            if (!takes_any && ((int)sample[columns + 1] >> head & 1) != answer)
                continue;
            for (int k = 0; k < columns; k++)
                rows[(size_t)count * columns + k] = sample[k];
            count++;
        }
    return count;
}

static tc_status find_centres(Learner *learner, int head, bool answer, int clusters,
                              float *centres) {
    const int columns = learner->classifier->net.inputs - 1;
    AUTO_FREE float *rows = NULL;
    TRY(ALLOCATE(rows, (size_t)larger(learner->surveyed, clusters) * columns));
    const int count = copy_side(learner, head, answer, clusters, rows);

    /* The pool is in random order, so its first rows are a fair start. */
    Store store = {.device = learner->fit->device};
    const Slice data = store_copy(&store, rows, (size_t)count * columns);
    const Slice found = store_copy(&store, rows, (size_t)clusters * columns);
    tc_status status = store.status;
    if (status == TC_OK)
        status = tc_kmeans(&(tc_clustering){.rows = count,
                                            .clusters = clusters,
                                            .columns = columns,
                                            .data = data.buffer,
                                            .centres = (tc_buffer *)found.buffer,
                                            .keeps_start = true,
                                            .most_iterations = KMEANS_ITERATIONS},
                           NULL);
    if (status == TC_OK)
        status = slice_read(found, centres, (size_t)clusters * columns);
    store_release(&store);
    return status;
}

/* The plane halfway between two centres, with a little noise to tell equal units apart. */
static void start_unit(const Learner *learner, const float *yes, const float *no, float *weights) {
    const Ldnn net = learner->classifier->net;
    const size_t pitch = ldnn_unit_count(net);
    double squares = 1e-3;
    for (int k = 0; k < net.inputs - 1; k++)
        squares += (double)(yes[k] - no[k]) * (yes[k] - no[k]);
    const double scale = learner->is_original ? 1 / sqrt(squares) : START_SLOPE / fmax(squares, 1);
    double bias = 0;
    for (int k = 0; k < net.inputs - 1; k++) {
        weights[k * pitch] =
            (float)(scale * (yes[k] - no[k])) + random_between(learner->fit->random, -1e-3F, 1e-3F);
        bias -= weights[k * pitch] * (yes[k] + no[k]) / 2.;
    }
    weights[(net.inputs - 1) * pitch] = (float)bias;
}

static tc_status start_weights(Learner *learner) {
    const Ldnn net = learner->classifier->net;
    const size_t columns = net.inputs - 1;
    AUTO_FREE float *yes = NULL;
    AUTO_FREE float *no = NULL;
    TRY(ALLOCATE(yes, net.groups * columns));
    TRY(ALLOCATE(no, net.units * columns));
    float *unit = learner->classifier->weights;
    for (int head = 0; head < net.heads; head++) {
        TRY(find_centres(learner, head, true, net.groups, yes));
        TRY(find_centres(learner, head, false, net.units, no));
        for (int j = 0; j < net.units; j++)
            for (int i = 0; i < net.groups; i++)
                start_unit(learner, yes + i * columns, no + j * columns, unit++);
    }
    return TC_OK;
}

/* ---- Descent ---- */

LdnnLesson fit_lesson(const tc_device *device, const tc_segmenter *segmenter,
                      const Classifier *classifier) {
    const tc_segment_recipe *recipe = &segmenter->info.recipe;
    const bool is_original = segmenter->preset->is_original;
    const int shards = device->traits.target == ON_GPU ? GPU_SHARDS : CPU_SHARDS;
    return (LdnnLesson){.net = classifier->net,
                        .loss = {.is_squared = is_original, .drops = classifier->drops},
                        .batch = recipe->batch,
                        .momentum = is_original ? ORIGINAL_MOMENTUM : 0,
                        .weight_decay = segmenter->preset->weight_decay,
                        .shards = recipe->uses_shards ? shards : 0,
                        .shard_rate = is_original ? (float)recipe->rate : SHARD_RATE};
}

static int step_count(const Learner *learner) {
    const tc_segment_recipe *recipe = &learner->fit->segmenter->info.recipe;
    const int epochs = learner->classifier->stage > 0 ? recipe->later_epochs : recipe->epochs;
    const double steps = (double)epochs * learner->fit->pool.size / recipe->batch;
    return round_up((int)fmin(fmax(steps, FEWEST_STEPS), 1e9), STEPS_A_RUN);
}

/* `next` is the first sample of the batch. Each pass over the pool starts somewhere new. */
static Step plan_step(const Learner *learner, int step, int steps, int *next) {
    const Fit *fit = learner->fit;
    const tc_segment_recipe *recipe = &fit->segmenter->info.recipe;
    if (step % divide_up(fit->pool.size, recipe->batch) == 0)
        *next = (int)random_below(fit->random, fit->pool.size);
    const double schedule = fmin((step + 1.) / WARM_UP_STEPS, (1 + cos(M_PI * step / steps)) / 2);
    const Step planned = {
        .rate = (float)(recipe->rate * (learner->is_original ? 1 : schedule)),
        .momentum_correction = (float)(1 / (1 - pow(1. - ADAM_MOMENTUM_SHARE, step + 1))),
        .energy_correction = (float)(1 / (1 - pow(1. - ADAM_ENERGY_SHARE, step + 1))),
        .first_image = *next,
        .random_key = (int)(random_word(fit->random) >> 1)};
    *next = (*next + recipe->batch) % fit->pool.size;
    return planned;
}

static tc_status descend(Learner *learner, const LdnnTrainer *trainer, tc_fitting *fitting) {
    const size_t step_words = sizeof(Step) / sizeof(float);
    const int batch = trainer->lesson.batch;
    const Slice table = store_floats(&learner->store, STEPS_A_RUN * step_words);
    TRY(learner->store.status);
    for (int i = 0; i < STEPS_A_RUN; i++)
        ldnn_add_step(&learner->sequence, trainer, slice_after(table, i * step_words));

    AUTO_FREE float *squares = NULL;
    TRY(ALLOCATE(squares, batch));
    const int steps = fitting->steps = step_count(learner);
    for (int first = 0, next = 0; first < steps; first += STEPS_A_RUN) {
        Step run[STEPS_A_RUN];
        for (int i = 0; i < STEPS_A_RUN; i++)
            run[i] = plan_step(learner, first + i, steps, &next);
        if (first + STEPS_A_RUN == steps) /* only the last run's errors are told */
            TRY(slice_write(trainer->squares, squares, batch));
        TRY(slice_write(table, run, STEPS_A_RUN * step_words));
        TRY(sequence_run(&learner->sequence));
        TRY(learner->fit->progress(learner->fit->context, (double)first / steps));
    }
    TRY(slice_read(trainer->squares, squares, batch));
    double sum = 0;
    for (int i = 0; i < batch; i++)
        sum += squares[i];
    fitting->error = sqrt(sum / STEPS_A_RUN / batch / trainer->lesson.net.heads);
    return TC_OK;
}

/* Makes the weights take their inputs unscaled. */
static void fold_scales(const Learner *learner) {
    const Ldnn net = learner->classifier->net;
    const size_t units = ldnn_unit_count(net);
    for (size_t unit = 0; unit < units; unit++) {
        float *weights = learner->classifier->weights + unit;
        double bias = weights[(net.inputs - 1) * units];
        for (int k = 0; k < net.inputs - 1; k++) {
            bias += (double)weights[k * units] * learner->shifts[k];
            weights[k * units] *= learner->scales[k];
        }
        weights[(net.inputs - 1) * units] = (float)bias;
    }
}

static tc_status learn(Learner *learner, tc_fitting *fitting) {
    const Fit *fit = learner->fit;
    Classifier *classifier = learner->classifier;
    TRY(survey(learner));
    TRY(start_weights(learner));
    const LdnnLesson lesson = fit_lesson(fit->device, fit->segmenter, classifier);
    LdnnTrainer trainer;
    TRY(ldnn_trainer_create(&learner->store, &lesson, fit->pool, learner->scales, learner->shifts,
                            classifier->weights, &trainer));
    TRY(descend(learner, &trainer, fitting));
    TRY(ldnn_trainer_read(&trainer, trainer.weights, classifier->weights));
    fold_scales(learner);
    if (!isfinite(fitting->error) ||
        !all_finite(classifier->weights, classifier_weight_count(classifier)))
        return FAIL(TC_DIVERGED,
                    "the weights of stage %d, level %d are no longer finite; a lower rate may help",
                    classifier->stage + 1, classifier->level + 1);
    return TC_OK;
}

tc_status fit_classifier(const Fit *fit, Classifier *classifier, tc_fitting *fitting) {
    Learner learner = {.fit = fit,
                       .classifier = classifier,
                       .is_original = fit->segmenter->preset->is_original,
                       .store = {.device = fit->device},
                       .sequence = {.device = fit->device}};
    *fitting = (tc_fitting){.stage = classifier->stage,
                            .level = classifier->level,
                            .inputs = classifier->net.inputs - 1,
                            .samples = fit->pool.size};
    const tc_status status = learn(&learner, fitting);
    sequence_clear(&learner.sequence);
    store_release(&learner.store);
    memory_free(learner.samples);
    memory_free(learner.scales);
    memory_free(learner.shifts);
    return status;
}
