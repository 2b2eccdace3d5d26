/* The verb `train`. */
#include <stdio.h>

#include "common/checkpoint.h"
#include "common/output.h"
#include "common/progress.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "ranks/ranks.h"
#include "settings.h"
#include "som/som.h"

static const char *output_path, *start_path, *division_name = "rows";
static int is_verbose, division;

typedef struct Watch {
    const tc_som_info *info;
    int epochs_told;
} Watch;

static bool watch_training(void *context, double done) {
    Watch *watch = context;
    if (!ranks_is_first())
        return checkpoint_may_go_on();
    if (is_verbose && watch->epochs_told <= watch->info->epochs_done) {
        watch->epochs_told = watch->info->epochs_done + 1;
        progress_erase();
        fprintf(stderr, "epoch %d/%d\n", watch->epochs_told, watch->info->design.epochs);
    }
    progress_show("training", done);
    checkpoint_offer();
    return checkpoint_may_go_on();
}

static tc_status save_checkpoint(const void *som, const char *path) {
    return tc_som_save(som, path);
}

static tc_status run_epochs(const Job *job) {
    Watch watch = {.info = tc_som_describe(job->som)};
    checkpoint_watch(ranks_is_first() ? save_checkpoint : NULL, job->som);
    const tc_status status = ranks_settle(
        tc_som_train_across(job->som, job->device, &job->data->rows, ranks_cluster(),
                            (tc_division)division, &(tc_som_watcher){watch_training, &watch}));
    return checkpoint_conclude(status, watch.info->epochs_done, "epochs");
}

static tc_status resume(const Job *job) {
    tc_som *earlier;
    TRY(tc_som_load(checkpoint_path(), &earlier));
    const tc_status status = tc_som_resume(job->som, earlier);
    tc_som_destroy(earlier);
    if (status != TC_OK)
        return FAIL(status, "%s: %s", checkpoint_path(), tc_error_message());
    if (ranks_is_first())
        command_say("going on from %s, after %d epochs", checkpoint_path(),
                    tc_som_describe(job->som)->epochs_done);
    return TC_OK;
}

static void describe_job(const Job *job) {
    const tc_som_info *info = tc_som_describe(job->som);
    const tc_som_design *design = &info->design;
    if (info->features.spillover.count)
        command_say("compensating the spillover among %d channels", info->features.spillover.count);
    if (info->features.cofactor > 0)
        command_say("each value becomes asinh(value / %g)", info->features.cofactor);
    if (job->data->labels.class_count == 1)
        command_say("warning: \"%s\" is the only class, so every node will have it",
                    job->data->labels.names[0]);
    else if (info->features.label_column)
        command_say("%d classes, from the column \"%s\"", job->data->labels.class_count,
                    info->features.label_column);
    command_say("%zu rows of %d columns, scaling %s; %dx%d nodes, %s rule, %d epochs",
                job->data->rows.count, info->columns, SCALING_NAMES[design->scaling],
                design->lattice.width, design->lattice.height, RULE_NAMES[design->rule],
                design->epochs);
}

static tc_status prepare(Job *job, const char *const *paths, size_t count) {
    tc_som_design design;
    AUTO_FREE const char **columns = NULL;
    TRY(settings_for_design(tc_records_are_pictures(paths[0]), &design));
    TRY(tc_som_complete_design(&design, 1, &(tc_som_design){0}));
    TRY(settings_for_input(&columns));
    TRY(command_choose("divide", division_name, (const char *const[]){"rows", "nodes", NULL},
                       &division));
    if (ranks_is_first())
        TRY(output_check_writable(output_path));
    TRY(job_open_records(job, paths, count));
    if (ranks_is_first()) {
        TRY(job_check_output(job, output_path, start_path));
        TRY(job_check_output(job, checkpoint_path(), start_path));
    }
    if ((record_options.label_column || record_options.label_file) &&
        !job->data->labels.class_count)
        return FAIL(TC_BAD_DATA, "%s: no row has a class", paths[0]);

    TRY(tc_som_create(&design, &job->data->features, &job->data->rows, &job->som));
    if (start_path)
        TRY(tc_som_read_weights(job->som, start_path));
    if (ranks_is_first()) {
        const tc_som_info *info = tc_som_describe(job->som);
        const size_t nodes = (size_t)info->design.lattice.width * info->design.lattice.height;
        TRY(file_check_room(output_path, nodes * info->columns * sizeof(float)));
        describe_job(job);
    }
    if (checkpoint_is_wanted(ranks_listener()))
        TRY(resume(job));
    /* The online rule takes a row at a time, so a GPU would help only with the last search. */
    return job_open_device(
        job, design.rule == TC_RULE_ONLINE ? 1e-6 : tc_som_describe(job->som)->design.epochs + 1);
}

static tc_status report(const Job *job, double seconds) {
    const tc_som_info *info = tc_som_describe(job->som);
    if (shared_options.json) {
        json_t *figures = job_figures_as_json(job);
        json_object_update_new(
            figures, json_pack("{so si si si sf}", "model", output_text(output_path), "width",
                               info->design.lattice.width, "height", info->design.lattice.height,
                               "epochs", info->epochs_done, "seconds", seconds));
        return output_json(figures);
    }
    printf("Wrote %s, after %d epochs and %.1f s. On the training rows:\n\n", output_path,
           info->epochs_done, seconds);
    job_print_figures(job);
    return TC_OK;
}

static tc_status train_as_rank(const char *const *operands, size_t count) {
    TRY(checkpoint_name(output_path));
    const double started = clock_seconds();
    DECLARE_JOB(job);
    TRY(prepare(&job, operands, count));
    TRY(run_epochs(&job));
    if (!ranks_is_first())
        return TC_OK;
    TRY(job_map(&job, true));
    const tc_labels *labels = &job.data->labels;
    TRY(tc_som_label(job.som, job.device, job.nodes, job.data->rows.count,
                     labels->class_count ? labels : NULL));
    TRY(tc_som_save(job.som, output_path));
    checkpoint_remove();
    TRY(job_judge(&job));
    TRY(report(&job, clock_seconds() - started));
    return job_conclude(&job);
}

static tc_status train(const char *const *operands, size_t count) {
    return ranks_run(train_as_rank, operands, count);
}

static struct poptOption options[] = {
    OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
    OPTION("init", STRING, &start_path, "start from these weights, a node a row", "FILE.wts"),
    RESUME_OPTION,
    OPTION("verbose", NONE, &is_verbose, "name each epoch as it begins, for a log", NULL),
    OPTION("divide", STRING, &division_name,
           "under mpirun, what the ranks share out: rows (the default) or nodes", "WHAT"),
    JSON_OPTION,
    OPTION_TABLE(input_option_table, "Columns:"),
    OPTION_TABLE(label_option_table, "Labels:"),
    OPTION_TABLE(design_option_table, "The map:"),
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb train_verb = {.name = "train",
                         .operands = "DATA... -o MODEL",
                         .summary = "Train a map, and label its nodes if the data has classes.",
                         .least = 1,
                         .most = ANY_NUMBER,
                         .options = options,
                         .run = train};
