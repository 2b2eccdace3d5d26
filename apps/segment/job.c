#include "job.h"

#include <string.h>

#include "common/progress.h"

static const char *ignored_value, *blank_slices = "unlabelled";

struct poptOption mask_option_table[] = {
    OPTION("ignore", STRING, &ignored_value, "the value of pixels that have no label", "VALUE"),
    OPTION("blank-slices", STRING, &blank_slices,
           "a stack's slices with one value all over are unlabelled (the default) or labelled",
           "WHAT"),
    POPT_TABLEEND};

tc_status job_mask_options(tc_mask_options *options) {
    static const char *const choices[] = {"unlabelled", "labelled", NULL};
    int choice;
    TRY(command_choose("blank-slices", blank_slices, choices, &choice));
    *options = (tc_mask_options){
        .ignore = ignored_value, .learns_blank_slices = choice, .listener = command_listener()};
    return TC_OK;
}

void job_release(Job *job) {
    progress_erase();
    tc_scorer_destroy(job->scorer);
    tc_segment_runner_destroy(job->runner);
    tc_device_close(job->device);
    tc_segmenter_destroy(job->segmenter);
    tc_mask_set_destroy(job->set);
    tc_pairs_destroy(job->pairs);
}

tc_status job_load_model(Job *job, const char *path) {
    TRY(tc_segmenter_load(path, &job->segmenter));
    const tc_segmenter_info *info = tc_segmenter_describe(job->segmenter);
    if (info->fitted < info->classifiers)
        return FAIL(TC_BAD_DATA,
                    "%s: the model's training stopped early; finish it with train --resume", path);
    return TC_OK;
}

tc_status job_open_runner(Job *job, const char *first_picture, size_t count) {
    double pixels = 1;
    tc_picture *picture;
    /* A failure is told in its turn. */
    if (tc_picture_open(first_picture, NULL, &picture) == TC_OK) {
        const tc_picture_info *info = tc_picture_describe(picture);
        pixels = (double)info->width * info->height * info->frames;
        tc_picture_close(picture);
    }
    TRY(options_open_device(tc_segmenter_describe(job->segmenter)->work * pixels * (double)count,
                            &job->device));
    return tc_segment_runner_create(job->device, job->segmenter, &job->runner);
}

tc_status job_note(Job *job, const char *input, tc_status status) {
    if (status == TC_OK || status == TC_INVALID || status == TC_DEVICE_FAILED)
        return status;
    const bool is_named = strstr(tc_error_message(), input);
    command_say("%s%s%s", is_named ? "" : input, is_named ? "" : ": ", tc_error_message());
    job->failures++;
    return TC_OK;
}

tc_status job_conclude(const Job *job, const char *what_became_of_the_rest) {
    if (job->failures == 0)
        return TC_OK;
    return FAIL(TC_BAD_DATA, "%zu input%s failed; %s", job->failures, job->failures == 1 ? "" : "s",
                what_became_of_the_rest);
}
