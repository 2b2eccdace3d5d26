/* What the verbs of tercet-segment have in common. */
#ifndef TERCET_APPS_SEGMENT_JOB_H
#define TERCET_APPS_SEGMENT_JOB_H

#include "common/options.h"
#include "tercet/io.h"
#include "tercet/masks.h"

extern const Verb train_verb, predict_verb, evaluate_verb;

/* --ignore and --blank-slices, and what they ask for. */
extern struct poptOption mask_option_table[];
tc_status job_mask_options(tc_mask_options *options);

/* All that a verb may come to hold. */
typedef struct Job {
    tc_pairs *pairs;
    tc_mask_set *set;
    tc_segmenter *segmenter;
    tc_device *device;
    tc_segment_runner *runner;
    tc_scorer *scorer;
    size_t failures;
} Job;

/* Declares a job that is released when its scope ends. */
#define DECLARE_JOB(name) __attribute__((cleanup(job_release))) Job name = {0}
void job_release(Job *job);

/* Refuses a checkpoint. */
tc_status job_load_model(Job *job, const char *path);

/* Opens the device, and the loaded model on it, for that many pictures like the first. */
tc_status job_open_runner(Job *job, const char *first_picture, size_t count);

/* Tells of a failure that concerns one input, and lets the job go on. Passes others on. */
tc_status job_note(Job *job, const char *input, tc_status status);

/* A verb's last word: a failure if any input failed. */
tc_status job_conclude(const Job *job, const char *what_became_of_the_rest);

#endif
