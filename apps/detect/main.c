#include "ranks/ranks.h"
#include "verbs.h"

void work_release(Work *work) {
    tc_report_destroy(work->report);
    tc_patch_set_destroy(work->set);
    tc_finder_destroy(work->finder);
    job_release(&work->job);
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
