#include "ranks/ranks.h"
#include "verbs.h"

void work_release(Work *work) {
    tc_report_destroy(work->report);
    tc_patch_set_destroy(work->set);
    tc_finder_destroy(work->finder);
    job_release(&work->job);
}

tc_status work_load(Work *work, const char *path) {
    TRY(tc_finder_load(path, &work->finder));
    const tc_finder_info *info = tc_finder_describe(work->finder);
    if (info->voters < info->design.sets)
        command_say("warning: %s is an unfinished run, in which %d of %d sets can vote", path,
                    info->voters, info->design.sets);
    return TC_OK;
}

tc_status work_open_device(Work *work, double patches) {
    return options_open_device(tc_finder_work(work->finder, patches), &work->job.device);
}

bool looks_like_ct(tc_picture *picture) {
    const double fat = -50; /* and air lies far below it */
    tc_window window;
    return tc_picture_window(picture, (tc_window){0}, &window) == TC_OK && window.black < fat;
}

int main(int argc, char **argv) {
    static const Verb *const verbs[] = {&evolve_verb, &label_verb, &judge_verb, &scan_verb, NULL};
    static const Program program = {"tercet-detect",
                                    "Evolves detectors that find an organ in CT slices.\n"
                                    "This is research software, not a medical device.",
                                    verbs};
    return ranks_main(&program, argc, argv);
}
