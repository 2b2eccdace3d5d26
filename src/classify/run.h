/* A training run, and the two kinds of descent that can drive it.
 *
 * An epoch is a number of steps, which are dealt into rounds. Between two rounds the run can be
 * saved, and sites take their mean. For a process that is alone, each step is a round. */
#ifndef TERCET_CLASSIFY_RUN_H
#define TERCET_CLASSIFY_RUN_H

#include "classify/partition.h"
#include "core/random.h"

typedef struct tc_training_run Run;

/* A descent's state is a list of floats: its weights, which are all that sites share, and then
 * whatever else it needs to go on. */
typedef struct StateSize {
    size_t weights, whole;
} StateSize;

typedef struct Descent {
    /* Sets the run's `engine`, `steps` and `size`. */
    tc_status (*begin)(Run *run);
    tc_status (*take_step)(Run *run, size_t step);
    /* Gives the epoch's mean loss, and writes the run's scores. */
    tc_status (*end_epoch)(Run *run, double *loss);
    tc_status (*fetch)(Run *run, float *state, bool is_whole);
    /* A whole state is that at the start of the run's present round. */
    tc_status (*load)(Run *run, const float *state, bool is_whole);
    /* Gives the classifier the present weights, and writes the run's scores. */
    tc_status (*deliver)(Run *run);
    void (*release)(void *engine);
} Descent;

extern const Descent descent_in_batches, descent_per_image;

/* The least validation loss so far, and that plus its standard error. */
typedef struct Record {
    double least, tolerable;
} Record;

typedef enum Phase {
    RUN_READY,
    RUN_UNDER_WAY, /* or stopped */
    RUN_OVER
} Phase;

struct tc_training_run {
    tc_classifier *classifier;
    tc_device *device;
    tc_training training;
    tc_watcher watcher;
    tc_history *history;
    Partition partition;
    double share;       /* of all the sites' images */
    bool lacks_a_class; /* that another site has */
    float class_weights[TC_MOST_CLASSES];

    const Descent *descent;
    void *engine; /* the descent's own */
    StateSize size;
    size_t steps, rounds; /* in an epoch */
    size_t round;         /* the next to be taken */
    Phase phase;
    bool is_stopped; /* by the watcher */
    Random random;
    size_t *order; /* of the images to learn from, in this epoch */
    float *best;   /* the weights of the history's best epoch */
    float *agreed; /* among sites, the whole state after the latest round; otherwise NULL */

    /* What was made of the validation images. */
    float *scores;
    double *probabilities;
    int *predicted;
    Record record;
};

static inline size_t run_first_step(const Run *run, size_t round) {
    return (size_t)((uint64_t)run->steps * round / run->rounds);
}

/* The share of the peak rate for a step of the present epoch. */
double run_rate_share(const Run *run, size_t step);

/* Draws the next epoch's order. */
void run_shuffle(Run *run);

/* Takes the remaining epochs. */
tc_status run_epochs(Run *run);

/* Gives the classifier the weights of the best epoch, and the history a report on them. */
tc_status run_keep_best(Run *run);

/* Replaces the history's report with one on the run's scores. */
tc_status run_judge(Run *run);

#endif
