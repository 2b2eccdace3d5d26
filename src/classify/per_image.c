/* The skin-lesion paper's descent: one image a step, on squared error.
 *
 * Its scores aim at -1 and 1. They become log-odds by a gain, fitted to the validation images, and
 * an offset for each class's weight; at the end both are folded into the last layer. */
#include <math.h>

#include "classify/run.h"
#include "core/memory.h"
#include "net/net.h"
#include "tercet/sgd.h"

enum {
    MOST_STEPS_A_CALL = 4096
};

/* Near 0, a least-squares score of 2p - 1 is half of the log-odds. */
static const float usual_gain = 2;

typedef struct Descent {
    Run *run;
    tc_sgd *sgd;
    int outputs;
    size_t *held; /* the validation images' indices */
    float *scores;
    float best_gain;
} Descent;

static tc_status restart(Descent *descent) {
    Run *run = descent->run;
    tc_examples all = run->partition.learning;
    all.count += run->partition.validation.count;
    run_rewind(run);
    tc_sgd_destroy(descent->sgd);
    return tc_sgd_create(run->device, run->classifier->info.net, &all,
                         &(tc_sgd_options){.clip = run->training.clip}, &descent->sgd);
}

static tc_status take_steps(const Descent *descent, int epoch, bool is_watched) {
    Run *run = descent->run;
    const size_t count = run->partition.learning.count;
    const size_t calls = (count - 1) / MOST_STEPS_A_CALL + 1;
    random_shuffle(&run->random, run->order, count);
    for (size_t call = 0; call < calls; call++) {
        const size_t first = call * MOST_STEPS_A_CALL;
        const size_t steps = call + 1 < calls ? MOST_STEPS_A_CALL : count - first;
        const float share = (float)run_rate_share(run, epoch, call, calls);
        TRY(tc_sgd_steps(descent->sgd, run->order + first, steps, share * run->training.first_rate,
                         share * run->training.rate, descent->scores + first * descent->outputs));
        if (is_watched)
            TRY(run_report_progress(run, (double)(first + steps) / (double)count));
    }
    return TC_OK;
}

static double mean_loss_of_steps(const Descent *descent) {
    const tc_examples *examples = &descent->run->partition.learning;
    const int unscored = descent->run->classifier->info.class_count - descent->outputs;
    const float *score = descent->scores;
    double sum = 0;
    for (size_t i = 0; i < examples->count; i++)
        for (int output = 0; output < descent->outputs; output++, score++) {
            const bool is_own = examples->labels[descent->run->order[i]] == output + unscored;
            sum += pow(*score - (is_own ? 1.0 : -1.0), 2) / 2;
        }
    return sum / (double)examples->count;
}

static float offset_of(const Descent *descent, int output) {
    const float *weights = descent->run->class_weights;
    return descent->outputs == 1 ? logf(weights[1] / weights[0]) : logf(weights[output]);
}

/* Writes the run's scores for the validation images, and gives their weighted cross-entropy. */
static tc_status apply_gain(const Descent *descent, float gain, double *loss) {
    const Run *run = descent->run;
    const tc_examples *held = &run->partition.validation;
    for (size_t i = 0; i < held->count * descent->outputs; i++)
        run->scores[i] =
            gain * descent->scores[i] + offset_of(descent, (int)(i % descent->outputs));
    TRY(classifier_decide(run->classifier, run->scores, held->count, run->probabilities,
                          run->predicted));
    *loss = 0;
    for (size_t i = 0; i < held->count; i++)
        *loss -= run->class_weights[held->labels[i]] *
                 log(run->probabilities[i * run->classifier->info.class_count + held->labels[i]]);
    return TC_OK;
}

static tc_status score_validation(const Descent *descent, float *gain) {
    const size_t count = descent->run->partition.validation.count;
    *gain = usual_gain;
    if (count == 0)
        return TC_OK;
    TRY(tc_sgd_steps(descent->sgd, descent->held, count, 0, 0, descent->scores));
    double least = INFINITY;
    double loss;
    for (int step = -12; step <= 8; step++) {
        const float tried = usual_gain * exp2f((float)step / 4);
        TRY(apply_gain(descent, tried, &loss));
        *gain = loss < least ? tried : *gain;
        least = fmin(loss, least);
    }
    return apply_gain(descent, *gain, &loss);
}

static tc_status run_epochs(Descent *descent) {
    Run *run = descent->run;
    while (run->history->epoch_count < run->training.epochs) {
        TRY(take_steps(descent, run->history->epoch_count, true));
        const double loss = mean_loss_of_steps(descent);
        float gain;
        bool is_best;
        TRY(score_validation(descent, &gain));
        TRY(run_close_epoch(run, loss, &is_best));
        descent->best_gain = is_best ? gain : descent->best_gain;
        TRY(run_report_progress(run, 0));
    }
    return TC_OK;
}

/* Fetching the weights costs many epochs, so an earlier best is reached by running again. */
static tc_status keep_best(Descent *descent) {
    const Run *run = descent->run;
    if (run->history->best + 1 < run->training.epochs) {
        TRY(restart(descent));
        for (int epoch = 0; epoch <= run->history->best; epoch++)
            TRY(take_steps(descent, epoch, false));
    }
    tc_net *net = run->classifier->info.net;
    TRY(tc_sgd_fetch(descent->sgd, net));
    const tc_tensor *weight = net_tensor_of(net, net->info.layer_count - 1, TENSOR_WEIGHT);
    float *bias = net_tensor_of(net, net->info.layer_count - 1, TENSOR_BIAS)->values;
    for (size_t i = 0; i < weight->count; i++)
        weight->values[i] *= descent->best_gain;
    for (int i = 0; i < descent->outputs; i++)
        bias[i] = descent->best_gain * bias[i] + offset_of(descent, i);
    return TC_OK;
}

tc_status descend_per_image(Run *run) {
    const size_t learning = run->partition.learning.count;
    const size_t validation = run->partition.validation.count;
    const int outputs = run->classifier->info.net->info.outputs;
    AUTO_FREE size_t *held = NULL;
    AUTO_FREE float *scores = NULL;
    TRY(ALLOCATE(held, validation));
    TRY(ALLOCATE(scores, (learning + validation) * outputs));
    for (size_t i = 0; i < validation; i++)
        held[i] = learning + i;

    Descent descent = {.run = run, .outputs = outputs, .held = held, .scores = scores};
    tc_status status = restart(&descent);
    if (status == TC_OK)
        status = run_epochs(&descent);
    if (status == TC_OK || (status == TC_CANCELLED && run->history->epoch_count > 0)) {
        const tc_status kept = keep_best(&descent);
        status = kept == TC_OK ? status : kept;
    }
    tc_sgd_destroy(descent.sgd);
    return status;
}
