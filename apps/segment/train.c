#include <inttypes.h>
#include <stdio.h>

#include "common/checkpoint.h"
#include "common/output.h"
#include "common/progress.h"
#include "core/clock.h"
#include "core/file.h"
#include "job.h"
#include "ranks/ranks.h"

#define UNSET INT_MIN

static const char *output_path, *foreground, *background;
static const char *preset = "accurate", *method = "batches", *brightness, *place;
static struct {
    int stages, levels, groups, units, samples, copies, epochs, batch;
    double rate;
} given = {UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET};

static void override(int *setting, int value) {
    if (value != UNSET)
        *setting = value;
}

static tc_status make_recipe(tc_segment_recipe *recipe) {
    static const char *const methods[] = {"batches", "shards", NULL};
    static const char *const brightnesses[] = {"even", "keep", NULL};
    static const char *const places[] = {"ignore", "use", NULL};
    int choice;
    TRY(command_choose("preset", preset, tc_segment_preset_names, &choice));
    *recipe = tc_segment_recipe_of(choice);
    TRY(command_choose("method", method, methods, &choice));
    recipe->uses_shards = choice;
    if (brightness) {
        REQUIRE(recipe->preset != TC_PRESET_PAPER,
                "the paper's preset takes pixels as they are, with no --brightness");
        TRY(command_choose("brightness", brightness, brightnesses, &choice));
        recipe->keeps_brightness = choice;
    }
    if (place) {
        TRY(command_choose("place", place, places, &choice));
        recipe->sees_place = choice;
    }
    override(&recipe->stages, given.stages);
    override(&recipe->levels, given.levels);
    override(&recipe->fine.groups, given.groups);
    override(&recipe->coarse.groups, given.groups);
    override(&recipe->fine.units, given.units);
    override(&recipe->coarse.units, given.units);
    override(&recipe->samples, given.samples);
    override(&recipe->copies, given.copies);
    override(&recipe->epochs, given.epochs);
    override(&recipe->later_epochs, given.epochs);
    override(&recipe->batch, given.batch);
    recipe->rate = given.rate == UNSET ? recipe->rate : given.rate;
    recipe->seed = (uint64_t)shared_options.seed;
    return tc_segment_recipe_check(recipe);
}

/* Leaves to the pictures what no option has settled. */
static tc_status adapt_recipe(tc_mask_set *set, tc_segment_recipe *recipe) {
    const bool wanted_place = recipe->sees_place;
    recipe->keeps_brightness |= set->is_ct && !brightness;
    TRY(tc_mask_set_adapt(set, recipe));
    if (place)
        recipe->sees_place = wanted_place;
    else if (recipe->sees_place)
        command_say("the pictures are framed alike, so a pixel's place counts; if new ones will "
                    "not be, add --place ignore");
    return TC_OK;
}

static tc_status check_output(const char *path, const tc_pairs *pairs) {
    TRY(output_check_writable(path));
    for (size_t i = 0; i < pairs->count; i++) {
        TRY(file_check_distinct(path, pairs->pictures[i]));
        TRY(file_check_distinct(path, pairs->masks[i]));
    }
    return TC_OK;
}

static void describe_set(const tc_mask_set *set) {
    const tc_legend *legend = &set->legend;
    uint64_t labelled = 0;
    for (int i = 0; i < legend->count; i++)
        labelled += set->pixels[i];
    command_say("%zu labelled picture%s, in %s", set->count, set->count == 1 ? "" : "s",
                set->channels == 1 ? "grey" : "colour");
    for (int i = 0; i < legend->count; i++) {
        const char *role = i == 0 ? " (background)" : " (foreground)";
        command_say("value %s%s%s: %" PRIu64 " pixels, %.1f %%",
                    tc_mask_value_name(legend->values[i]).text,
                    legend->has_rest && legend->rest == i ? " and all others" : "",
                    legend->count == 2 ? role : "", set->pixels[i],
                    100. * (double)set->pixels[i] / (double)labelled);
    }
    if (legend->ignores)
        command_say("value %s (ignored): %" PRIu64 " pixels",
                    tc_mask_value_name(legend->ignored).text, set->unlabelled);
}

typedef struct Watch {
    const tc_segmenter *segmenter;
    json_t *fittings;
} Watch;

static tc_status save_checkpoint(const void *segmenter, const char *path) {
    return tc_segmenter_save(segmenter, path);
}

static bool show_progress(void *context, double done) {
    const Watch *watch = context;
    progress_show("training", done);
    if (tc_segmenter_describe(watch->segmenter)->fitted > 0)
        checkpoint_offer();
    return checkpoint_may_go_on();
}

static tc_status note_fitting(void *context, const tc_fitting *fitting) {
    Watch *watch = context;
    const tc_segmenter_info *info = tc_segmenter_describe(watch->segmenter);
    progress_erase();
    fprintf(stderr, "classifier %d/%d (stage %d, level %d): %d inputs, %d samples, error %.4f\n",
            info->fitted, info->classifiers, fitting->stage + 1, fitting->level + 1,
            fitting->inputs, fitting->samples, fitting->error);
    json_array_append_new(watch->fittings,
                          json_pack("{si si si si si sf}", "stage", fitting->stage + 1, "level",
                                    fitting->level + 1, "inputs", fitting->inputs, "samples",
                                    fitting->samples, "steps", fitting->steps, "error",
                                    fitting->error));
    return TC_OK;
}

static tc_status report(const tc_mask_set *set, json_t *fittings, double seconds) {
    if (!shared_options.json) {
        progress_erase();
        printf("Wrote %s after %.1f s.\n", output_path, seconds);
        return TC_OK;
    }
    json_t *classes = json_array();
    for (int i = 0; i < set->legend.count; i++)
        json_array_append_new(classes, json_pack("{ss sI}", "value",
                                                 tc_mask_value_name(set->legend.values[i]).text,
                                                 "pixels", (json_int_t)set->pixels[i]));
    return output_json(json_pack("{so sI sf so sO}", "model", output_text(output_path), "count",
                                 (json_int_t)set->count, "seconds", seconds, "classes", classes,
                                 "classifiers", fittings));
}

static tc_status prepare(Job *job, const char *const *operands) {
    tc_segment_recipe recipe;
    tc_mask_options options;
    TRY(make_recipe(&recipe));
    TRY(job_mask_options(&options));
    options.foreground = foreground;
    options.background = background;
    TRY(tc_pairs_find(operands[0], operands[1], options.listener, &job->pairs));
    TRY(check_output(output_path, job->pairs));
    TRY(check_output(checkpoint_path(), job->pairs));
    TRY(tc_mask_set_open(job->pairs, &options, &job->set));
    describe_set(job->set);
    TRY(adapt_recipe(job->set, &recipe));
    TRY(tc_segmenter_create(&recipe, &job->set->legend, job->set->channels, &job->segmenter));
    const tc_segmenter_info *info = tc_segmenter_describe(job->segmenter);
    if (checkpoint_is_wanted(options.listener)) {
        TRY(tc_segmenter_resume(job->segmenter, checkpoint_path()));
        command_say("resuming after %d of %d classifiers", info->fitted, info->classifiers);
    }
    return options_open_device(info->training_work, &job->device);
}

static tc_status train(const char *const *operands, size_t count) {
    (void)count;
    const double started = clock_seconds();
    TRY(ranks_refuse("a segmenter's training"));
    TRY(checkpoint_name(output_path));
    DECLARE_JOB(job);
    TRY(prepare(&job, operands));
    json_auto_t *fittings = json_array();
    Watch watch = {job.segmenter, fittings};
    checkpoint_watch(save_checkpoint, job.segmenter);
    const tc_status status = tc_mask_set_train(
        job.set, job.segmenter, job.device,
        &(tc_segment_watcher){show_progress, note_fitting, &watch, command_listener()});
    TRY(checkpoint_conclude(status, tc_segmenter_describe(job.segmenter)->fitted, "classifiers"));
    TRY(tc_segmenter_save(job.segmenter, output_path));
    checkpoint_remove();
    return report(job.set, fittings, clock_seconds() - started);
}

static struct poptOption class_option_table[] = {
    OPTION("foreground", STRING, &foreground,
           "find this value, such as 0, 255 or '#ff0000', against all others", "VALUE"),
    OPTION("background", STRING, &background, "find all other values against this one", "VALUE"),
    OPTION_TABLE(mask_option_table, NULL), POPT_TABLEEND};

static struct poptOption recipe_option_table[] = {
    OPTION("brightness", STRING, &brightness,
           "even out each picture's (the default), or keep it (the default for CT)", "even|keep"),
    OPTION("place", STRING, &place,
           "whether a pixel's place counts; by default, in colour pictures that are framed alike",
           "use|ignore"),
    OPTION("method", STRING, &method,
           "exact mini-batches (the default), or SGD on shards that are merged", "batches|shards"),
    OPTION("stages", INT, &given.stages, "passes, each of which sees the last one's answers", "N"),
    OPTION("levels", INT, &given.levels, "sizes of the picture in a stage; more for larger objects",
           "N"),
    OPTION("groups", INT, &given.groups, "of each classifier", "N"),
    OPTION("units", INT, &given.units, "in each group", "N"),
    OPTION("samples", INT, &given.samples, "the most pixels that a classifier learns from", "N"),
    OPTION("copies", INT, &given.copies, "the most of each picture; 1 varies and flips none", "N"),
    OPTION("epochs", INT, &given.epochs, "passes over the samples", "N"),
    OPTION("batch", INT, &given.batch, "samples in a step", "N"),
    OPTION("rate", DOUBLE, &given.rate, "the learning rate", "RATE"),
    POPT_TABLEEND};

static struct poptOption options[] = {
    OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
    OPTION("preset", STRING, &preset, "accurate (the default), fast, or the paper's",
           "accurate|fast|paper"),
    RESUME_OPTION,
    SEED_OPTION,
    JSON_OPTION,
    OPTION_TABLE(class_option_table, "Masks:"),
    OPTION_TABLE(recipe_option_table, "In place of the preset's:"),
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb train_verb = {
    .name = "train",
    .operands = "IMAGES LABELS -o MODEL",
    .summary = "Train a model on pictures and their masks: two folders, or two files.",
    .least = 2,
    .most = 2,
    .options = options,
    .run = train};
