/* What the verbs of a classifier app have in common. */
#ifndef TERCET_APPS_FRONT_JOB_H
#define TERCET_APPS_FRONT_JOB_H

#include "common/options.h"
#include "front/front.h"
#include "tercet/dataset.h"

extern const Front *front;
extern const Verb train_verb, average_verb, predict_verb, evaluate_verb;
extern const Verb quantize_verb, export_verb, import_verb;

/* What --labels and its companions ask for. */
extern tc_dataset_options dataset_options;
extern struct poptOption label_option_table[], group_option_table[];

/* For the verbs that open a predictor. */
extern const char *job_precision;
#define PRECISION_OPTION                                                                           \
    OPTION("precision", STRING, &job_precision,                                                    \
           "fp16 is faster on a GPU (default: the model's own)", "fp32|fp16|int8")

/* All that a verb may come to hold. */
typedef struct Job {
    tc_dataset *dataset;
    tc_classifier *classifier;
    tc_device *device;
    tc_predictor *predictor;
    tc_training_set *set;
    tc_training_run *run;
    tc_evaluation *evaluation;
    tc_quantization *quantization;
    tc_reading reading;
} Job;

/* Declares a job that is released when its scope ends. */
#define DECLARE_JOB(name) __attribute__((cleanup(job_release))) Job name = job_start()
Job job_start(void);
void job_release(Job *job);

/* Refuses another app's model. */
tc_status job_load_model(Job *job, const char *path);
tc_status job_open_dataset(Job *job, const char *folder);

/* Whether each of these is one of the classifier's. */
bool job_knows_classes(const Job *job, const char *const *classes, int count);

/* Refuses an int8 model, for a verb that needs its floats. */
tc_status job_load_float_model(Job *job, const char *path);

/* Opens the device, and a predictor on it, for `count` pictures. */
tc_status job_open_predictor(Job *job, size_t count);

/* Fails unless `path` can be written, and is none of the inputs, either of which may be NULL. */
tc_status job_check_output(const char *path, const char *model, const tc_files *files);

/* Makes the folder, and gives the path of the file `name` in it once that has passed such a check.
 */
tc_status job_place_plot(const char *folder, const char *name, const char *model, char **path);

/* A verb's last word: a failure if any picture could not be read. */
tc_status job_conclude(const Job *job, const char *what_became_of_the_rest);

#endif
