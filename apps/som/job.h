/* What the verbs of tercet-som share. */
#ifndef TERCET_SOM_JOB_H
#define TERCET_SOM_JOB_H

#include <jansson.h>

#include "common/options.h"
#include "tercet/records.h"

extern const Verb train_verb, map_verb, evaluate_verb, plot_verb, export_verb;

extern tc_records_options record_options;
extern struct poptOption label_option_table[];

typedef struct Job {
    tc_som *som;
    tc_device *device;
    tc_records *records;
    const tc_records_info *data;
    int *nodes; /* of each row */
    float *distances;
    tc_som_errors errors;
    tc_som_score score; /* with a count of 0 unless the map and the rows have classes */
} Job;

void job_release(Job *job);
#define DECLARE_JOB(job) __attribute__((cleanup(job_release))) Job job = {0}

/* Reads them as the job's map needs, if it has one. */
tc_status job_open_records(Job *job, const char *const *paths, size_t count);

/* Opens one, unless the job has one, for so many searches of its rows. */
tc_status job_open_device(Job *job, double searches);

/* Loads the model that is the first operand, and opens the data that any others are. */
tc_status job_open_model_and_data(Job *job, const char *const *operands, size_t count);

/* Finds the rows' nodes, and their errors if asked. */
tc_status job_map(Job *job, bool finds_errors);

tc_status job_judge(Job *job);
json_t *job_figures_as_json(const Job *job);
void job_print_figures(const Job *job);

/* Fails unless `output` can be written, and is none of the job's inputs, nor `other_input`. */
tc_status job_check_output(const Job *job, const char *output, const char *other_input);

/* Fails if any picture could not be read. */
tc_status job_conclude(const Job *job);

#endif
