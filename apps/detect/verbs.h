#ifndef TERCET_APPS_DETECT_VERBS_H
#define TERCET_APPS_DETECT_VERBS_H

#include "front/job.h"
#include "tercet/patches.h"

extern const Verb evolve_verb, label_verb, judge_verb, scan_verb;

/* What a verb may come to hold, besides a classifier app's dataset and device. */
typedef struct Work {
    Job job;
    tc_finder *finder;
    tc_patch_set *set;
    tc_report *report;
} Work;

/* Declares work that is released when its scope ends. */
#define DECLARE_WORK(name) __attribute__((cleanup(work_release))) Work name = {.job = job_start()}
void work_release(Work *work);

/* Loads the finder, with a warning if it is a checkpoint. */
tc_status work_load(Work *work, const char *path);

/* Opens the device for the work of counting so many patches. */
tc_status work_open_device(Work *work, double patches);

/* Whether a picture is in Hounsfield units. NIfTI cannot say so, but its values show it. */
bool looks_like_ct(tc_picture *picture);

#endif
