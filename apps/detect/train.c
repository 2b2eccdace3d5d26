#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "core/clock.h"
#include "core/memory.h"
#include "front/settings.h"
#include "ranks/ranks.h"
#include "verbs.h"

enum {
    GENERATIONS_A_LINE = 20
};

static const double seconds_between_checkpoints = 5;

static const char *output_path, *positive_name, *window_text;
static int resumes, is_plain;
static tc_finder_design design = {.detectors = 8, .map_side = 8};
static tc_evolution evolution = {.generations = 200, .brood = 64};

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int number) {
    (void)number;
    is_interrupted = true;
}

typedef struct Watch {
    const tc_finder *finder;
    const char *checkpoint;
    double saved;
} Watch;

static bool watch_generation(void *context, double done) {
    Watch *watch = context;
    const tc_finder_info *info = tc_finder_describe(watch->finder);
    if (!ranks_is_first())
        return !is_interrupted;
    if (info->generations % GENERATIONS_A_LINE == 0) {
        progress_erase();
        fprintf(stderr, "generation %d/%d: fitness %.4f\n", info->generations,
                evolution.generations, info->fitness);
    }
    progress_show("evolving", done);
    if (clock_seconds() - watch->saved >= seconds_between_checkpoints) {
        if (tc_finder_save(watch->finder, watch->checkpoint) != TC_OK)
            command_say("warning: no checkpoint: %s", tc_error_message());
        watch->saved = clock_seconds();
    }
    return !is_interrupted;
}

static tc_status check_output(const char *path, const tc_files *files) {
    TRY(output_check_writable(path));
    TRY(output_check_distinct(path, dataset_options.table));
    for (size_t i = 0; i < files->count; i++)
        TRY(output_check_distinct(path, files->paths[i]));
    return TC_OK;
}

/* The pictures are cut from slices, so their width says how much of a slice a patch is. */
static int first_width(const tc_files *files) {
    tc_picture *picture = NULL;
    for (size_t i = 0; i < files->count && !picture; i++)
        tc_picture_open(files->paths[i], NULL, &picture);
    const int width = picture ? tc_picture_describe(picture)->width : 0;
    tc_picture_close(picture);
    return width;
}

static tc_status make_finder(Work *work, const char *folder) {
    const tc_dataset *dataset = work->job.dataset;
    const tc_files *files = dataset->files;
    if (files->class_count < 2)
        return FAIL(TC_BAD_DATA, "%s: has only one class, %s, and training needs two or more",
                    folder, files->class_names[0]);
    bool has_ct;
    TRY(tc_dataset_has_ct(dataset, &has_ct));
    if (window_text)
        TRY(settings_read_window(window_text, &design.window));
    else if (has_ct)
        design.window = soft_tissue;
    design.span = first_width(files);
    if (design.side == 0 && design.span >= TC_LEAST_PATCH_SIDE && design.span <= TC_MOST_PATCH_SIDE)
        design.side = design.span;
    return tc_finder_create(&design, (const char *const *)files->class_names, files->class_count,
                            &work->finder);
}

/* Every rank reads the checkpoint for itself. */
static tc_status take_up(Work *work, const char *checkpoint) {
    if (access(checkpoint, F_OK) != 0) {
        listener_tell(ranks_listener(), "there is no %s, so evolution starts afresh", checkpoint);
        return TC_OK;
    }
    tc_finder *fresh = work->finder;
    tc_status status = tc_finder_load(checkpoint, &work->finder);
    if (status == TC_OK) {
        const tc_finder_info *saved = tc_finder_describe(work->finder);
        const tc_finder_design *a = &saved->design;
        const tc_finder_design *b = &tc_finder_describe(fresh)->design;
        if (a->detectors != b->detectors || a->side != b->side || a->map_side != b->map_side ||
            a->window.level != b->window.level || a->window.width != b->window.width)
            status = FAIL(TC_BAD_DATA, "%s: the evolution began with other settings", checkpoint);
        else
            listener_tell(ranks_listener(), "going on after generation %d", saved->generations);
    }
    tc_finder_destroy(fresh);
    return status;
}

static tc_status prepare(Work *work, const char *folder, const char *checkpoint) {
    Job *job = &work->job;
    REQUIRE(evolution.generations > 0 && evolution.brood > 0 && design.detectors > 0 &&
                design.map_side > 0,
            "--generations, --population, --detectors and --map must be above 0");
    evolution.is_plain = is_plain;
    evolution.seed = (uint64_t)shared_options.seed;
    evolution.cluster = ranks_cluster();
    evolution.listener = ranks_listener();
    TRY(tc_evolution_check(&evolution));
    TRY(job_open_dataset(job, folder));
    const tc_files *files = job->dataset->files;
    if (ranks_is_first()) {
        TRY(check_output(output_path, files));
        TRY(check_output(checkpoint, files));
    }
    TRY(make_finder(work, folder));
    if (resumes)
        TRY(take_up(work, checkpoint));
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
    printf(
        "Wrote %s, after %d generations and %.1f s.\n"
        "Its fitness is %.4f, and its accuracy on the training patches %.4f. Evolution has seen\n"
        "them all, so judge it with `evaluate` on other patients.\n",
        output_path, info->generations, seconds, info->fitness, work->report->accuracy);
    return TC_OK;
}

static tc_status train_as_rank(const char *const *operands, size_t count) {
    (void)count;
    const double started = clock_seconds();
    REQUIRE(output_path, "expected -o MODEL, the file to write");
    AUTO_FREE char *checkpoint = memory_printf("%s.checkpoint", output_path);
    if (!checkpoint)
        return TC_OUT_OF_MEMORY;
    DECLARE_WORK(work);
    TRY(prepare(&work, operands[0], checkpoint));

    Watch watch = {work.finder, checkpoint, clock_seconds()};
    evolution.progress = watch_generation;
    evolution.context = &watch;
    const struct sigaction stop = {.sa_handler = note_interruption, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    const tc_status status =
        ranks_settle(tc_finder_evolve(work.finder, work.job.device, work.set, &evolution));
    if (!ranks_is_first())
        return status;
    if (status == TC_CANCELLED) {
        TRY(tc_finder_save(work.finder, checkpoint));
        return FAIL(
            status,
            "stopped after generation %d; %s has the best set so far, and --resume goes on from it",
            tc_finder_describe(work.finder)->generations, checkpoint);
    }
    TRY(status);
    TRY(tc_finder_save(work.finder, output_path));
    unlink(checkpoint);
    TRY(report(&work, clock_seconds() - started));
    return job_conclude(&work.job, "the model was trained on the others, and saved");
}

static tc_status train(const char *const *operands, size_t count) {
    return ranks_run(train_as_rank, operands, count);
}

static struct poptOption design_options[] = {
    OPTION_WITH_DEFAULT("detectors", INT, &design.detectors, "in a set", "N"),
    OPTION("size", INT, &design.side, "a patch's side, 16 to 256 (default: the pictures' width)",
           "N"),
    OPTION_WITH_DEFAULT("map", INT, &design.map_side, "the Kohonen map's side", "N"),
    OPTION("window", STRING, &window_text, "for CT, in Hounsfield units (default: 40,400)",
           "LEVEL,WIDTH"),
    POPT_TABLEEND};

static struct poptOption evolution_options[] = {
    OPTION_WITH_DEFAULT("generations", INT, &evolution.generations, "to breed", "N"),
    OPTION_WITH_DEFAULT("population", INT, &evolution.brood, "children in each", "N"),
    OPTION("copies", INT, &evolution.copies,
           "varied copies of each patch (default: about 10,000 in all)", "N"),
    OPTION("plain", NONE, &is_plain, "take the patches as they are, as the talk does", NULL),
    OPTION("resume", NONE, &resumes, "go on from MODEL.checkpoint", NULL),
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
