#include <stdio.h>

#include "common/checkpoint.h"
#include "common/output.h"
#include "common/progress.h"
#include "core/clock.h"
#include "front/settings.h"
#include "ranks/ranks.h"
#include "verbs.h"

enum {
    GENERATIONS_A_LINE = 50,
    SAMPLES = 15
};

static const char *output_path, *positive_name, *window_text;
static int is_plain;
static tc_finder_design design = {.sets = 15, .detectors = 8, .map_side = 8};
static tc_evolution evolution = {.generations = 40, .brood = 64};

static tc_status save_finder(const void *finder, const char *path) {
    return tc_finder_save(finder, path);
}

/* The set that is evolving is the first without a map. */
static void show_generation(const tc_finder_info *info, double done) {
    const tc_detector_set *set = info->sets;
    while (set->has_map)
        set++;
    if (set->generations == evolution.generations || set->generations % GENERATIONS_A_LINE == 0) {
        progress_erase();
        fprintf(stderr, "set %td/%d, generation %d/%d: fitness %.4f\n", set - info->sets + 1,
                info->design.sets, set->generations, evolution.generations, set->fitness);
    }
    progress_show("evolving", done);
}

static bool watch_generation(void *finder, double done) {
    if (ranks_is_first())
        show_generation(tc_finder_describe(finder), done);
    checkpoint_offer();
    return checkpoint_may_go_on();
}

/* What a few of the pictures, from all through the list, say of them all. */
typedef struct Sample {
    int widths[SAMPLES]; /* in order of size */
    int count;
    bool is_ct, is_uneven;
} Sample;

static void take_sample(const tc_files *files, Sample *sample) {
    *sample = (Sample){0};
    for (size_t i = 0; i < SAMPLES; i++) {
        tc_picture *picture;
        if (tc_picture_open(files->paths[i * files->count / SAMPLES], NULL, &picture) != TC_OK)
            continue; /* it is named when all are read */
        const tc_picture_info *size = tc_picture_describe(picture);
        sample->is_ct |= looks_like_ct(picture);
        sample->is_uneven |=
            size->height != size->width || (sample->count > 0 && size->width != sample->widths[0]);
        int place = sample->count++;
        for (; place > 0 && sample->widths[place - 1] > size->width; place--)
            sample->widths[place] = sample->widths[place - 1];
        sample->widths[place] = size->width;
        tc_picture_close(picture);
    }
}

static tc_status make_finder(Work *work, const char *folder) {
    const tc_files *files = work->job.dataset->files;
    if (files->class_count < 2)
        return FAIL(TC_BAD_DATA, "%s: has only one class, %s, and training needs two or more",
                    folder, files->class_names[0]);
    Sample sample;
    take_sample(files, &sample);
    if (window_text)
        TRY(settings_read_window(window_text, &design.window));
    else if (sample.is_ct)
        design.window = soft_tissue;
    /* Patches are cut from slices, so their width says how much of a slice a patch is. */
    design.span = sample.widths[sample.count / 2];
    if (sample.is_uneven)
        listener_tell(ranks_listener(),
                      "warning: the patches are not all squares of one size, so they are "
                      "stretched; `scan` will look at squares of %d pixels",
                      design.span);
    return tc_finder_create(&design, (const char *const *)files->class_names, files->class_count,
                            &work->finder);
}

static tc_status prepare(Work *work, const char *folder) {
    Job *job = &work->job;
    REQUIRE(evolution.generations > 0 && evolution.brood > 0 && design.sets > 0 &&
                design.detectors > 0 && design.map_side > 0,
            "--generations, --population, --sets, --detectors and --map must be above 0");
    evolution.is_plain = is_plain;
    evolution.seed = (uint64_t)shared_options.seed;
    evolution.cluster = ranks_cluster();
    evolution.listener = ranks_listener();
    TRY(tc_evolution_check(&evolution));
    TRY(job_open_dataset(job, folder));
    const tc_files *files = job->dataset->files;
    if (ranks_is_first()) {
        TRY(job_check_output(output_path, NULL, files));
        TRY(job_check_output(checkpoint_path(), NULL, files));
    }
    TRY(make_finder(work, folder));
    if (checkpoint_is_wanted(ranks_listener())) {
        TRY(tc_finder_resume(work->finder, checkpoint_path()));
        listener_tell(ranks_listener(), "going on after %d generations",
                      tc_finder_describe(work->finder)->generations);
    }
    REQUIRE(!positive_name || tc_finder_set_positive(work->finder, positive_name) == TC_OK,
            "--positive: %s", tc_error_message());
    TRY(options_open_device(tc_evolution_work(work->finder, &evolution, files->count),
                            &job->device));
    TRY(tc_patch_set_load(job->dataset, work->finder, &job->reading, &work->set));

    const int side = work->set->patches.side;
    listener_tell(ranks_listener(), "%zu patches of %dx%d in %d classes; fitness is scored on %s",
                  work->set->patches.count, side, side, files->class_count,
                  job->dataset->groups ? "groups that the map did not see"
                                       : "runs of files that the map did not see (--group names "
                                         "the patients)");
    return TC_OK;
}

static tc_status report(Work *work, double seconds) {
    const tc_finder_info *info = tc_finder_describe(work->finder);
    TRY(tc_finder_evaluate(work->finder, work->job.device, work->set, &work->report));
    if (shared_options.json)
        return output_json(json_pack("{so sI sI sf si sf sf}", "model", output_text(output_path),
                                     "count", (json_int_t)work->report->count, "unreadable",
                                     (json_int_t)work->job.reading.unreadable, "seconds", seconds,
                                     "generations", info->generations, "fitness", info->fitness,
                                     "training_accuracy", work->report->accuracy));
    progress_erase();
    printf("Wrote %s, after %d generations and %.1f s.\n"
           "Its sets' mean fitness is %.4f, and its accuracy on the training patches %.4f.\n"
           "Evolution has seen them all, so judge it with `evaluate` on other patients.\n",
           output_path, info->generations, seconds, info->fitness, work->report->accuracy);
    return TC_OK;
}

static tc_status train_as_rank(const char *const *operands, size_t count) {
    (void)count;
    const double started = clock_seconds();
    TRY(checkpoint_name(output_path));
    DECLARE_WORK(work);
    TRY(prepare(&work, operands[0]));

    evolution.progress = watch_generation;
    evolution.context = work.finder;
    checkpoint_watch(ranks_is_first() ? save_finder : NULL, work.finder);
    const tc_status status =
        ranks_settle(tc_finder_evolve(work.finder, work.job.device, work.set, &evolution));
    TRY(checkpoint_conclude(status, tc_finder_describe(work.finder)->generations, "generations"));
    if (!ranks_is_first())
        return TC_OK;
    TRY(tc_finder_save(work.finder, output_path));
    checkpoint_remove();
    TRY(report(&work, clock_seconds() - started));
    return job_conclude(&work.job, "the model was trained on the others, and saved");
}

static tc_status train(const char *const *operands, size_t count) {
    return ranks_run(train_as_rank, operands, count);
}

static struct poptOption design_options[] = {
    OPTION_WITH_DEFAULT("sets", INT, &design.sets, "of detectors, whose maps vote", "N"),
    OPTION_WITH_DEFAULT("detectors", INT, &design.detectors, "in a set", "N"),
    OPTION("size", INT, &design.side, "the side that patches get, 16 to 256 (default: half theirs)",
           "N"),
    OPTION_WITH_DEFAULT("map", INT, &design.map_side, "the Kohonen map's side", "N"),
    OPTION("window", STRING, &window_text, "for CT, in Hounsfield units (default: 40,400)",
           "LEVEL,WIDTH"),
    POPT_TABLEEND};

static struct poptOption evolution_options[] = {
    OPTION_WITH_DEFAULT("generations", INT, &evolution.generations, "to breed for each set", "N"),
    OPTION_WITH_DEFAULT("population", INT, &evolution.brood, "children in each", "N"),
    OPTION("copies", INT, &evolution.copies,
           "varied copies of each patch (default: about 5,000 in all)", "N"),
    OPTION("plain", NONE, &is_plain, "do not vary the patches; with --sets 1, as in the talk",
           NULL),
    RESUME_OPTION,
    SEED_OPTION,
    POPT_TABLEEND};

static struct poptOption options[] = {
    OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
    OPTION("positive", STRING, &positive_name, "the class that `scan` looks for", "CLASS"),
    JSON_OPTION,
    OPTION_TABLE(label_option_table, "Labels:"),
    OPTION_TABLE(group_option_table, "Patients:"),
    OPTION_TABLE(design_options, "The model:"),
    OPTION_TABLE(evolution_options, "Evolution:"),
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb evolve_verb = {.name = "train",
                          .operands = "DIR -o MODEL",
                          .summary = "Evolve a model on DIR, which holds a folder for each class.",
                          .least = 1,
                          .most = 1,
                          .options = options,
                          .run = train};
