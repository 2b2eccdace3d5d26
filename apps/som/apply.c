/* A trained map on data: `map` and `evaluate`. */
#include <stdio.h>

#include "common/output.h"
#include "core/memory.h"
#include "job.h"

/* A table's rows are numbered from 1 in each file; a picture is its file. */
static void print_csv(const Job *job) {
    const tc_som_info *info = tc_som_describe(job->som);
    const tc_records_info *data = job->data;
    const tc_labels *labels = &info->labels;
    const int width = info->design.lattice.width;
    const bool has_rows = !info->features.glyph_side;
    const bool has_files = !has_rows || data->file_count > 1;
    printf("%s%snode,x,y,distance%s\n", has_files ? "file," : "", has_rows ? "row," : "",
           labels->class_count ? ",label" : "");
    for (size_t file = 0, row = 0; row < data->rows.count; row++) {
        file += row == data->starts[file + 1];
        const int node = job->nodes[row];
        if (has_files) {
            output_csv_text(data->paths[file]);
            putchar(',');
        }
        if (has_rows)
            printf("%zu,", row - data->starts[file] + 1);
        if (node >= 0)
            printf("%d,%d,%d,%.6g", node, node % width, node / width, job->distances[row]);
        else
            fputs(",,,", stdout);
        if (labels->class_count) {
            putchar(',');
            output_csv_text(node >= 0 ? labels->names[labels->classes[node]] : "");
        }
        putchar('\n');
    }
}

static tc_status print_json_text(const char *key, const char *text) {
    json_auto_t *string = output_text(text);
    if (!string)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    printf("\"%s\": ", key);
    json_dumpf(string, stdout, JSON_ENCODE_ANY);
    return TC_OK;
}

/* A row at a time: as one value in memory, a million would take a gigabyte. */
static tc_status print_json(const Job *job) {
    const tc_som_info *info = tc_som_describe(job->som);
    const tc_records_info *data = job->data;
    const int width = info->design.lattice.width;
    for (size_t file = 0, row = 0; row < data->rows.count; row++) {
        file += row == data->starts[file + 1];
        const int node = job->nodes[row];
        fputs(row ? "},\n  {" : "[\n  {", stdout);
        TRY(print_json_text("file", data->paths[file]));
        printf(", \"row\": %zu", row - data->starts[file] + 1);
        if (node < 0)
            continue;
        printf(", \"node\": %d, \"x\": %d, \"y\": %d, \"distance\": %.9g", node, node % width,
               node / width, job->distances[row]);
        if (info->labels.class_count) {
            fputs(", ", stdout);
            TRY(print_json_text("label", info->labels.names[info->labels.classes[node]]));
        }
    }
    puts("}\n]");
    return TC_OK;
}

static tc_status map(const char *const *operands, size_t count) {
    DECLARE_JOB(job);
    record_options.skips_labels = true;
    TRY(job_open_model_and_data(&job, operands, count));
    TRY(ALLOCATE(job.distances, job.data->rows.count));
    TRY(job_map(&job, false));
    if (shared_options.json)
        TRY(print_json(&job));
    else
        print_csv(&job);
    return job_conclude(&job);
}

static tc_status evaluate(const char *const *operands, size_t count) {
    DECLARE_JOB(job);
    TRY(job_open_model_and_data(&job, operands, count));
    if ((record_options.label_column || record_options.label_file) &&
        !tc_som_describe(job.som)->labels.class_count)
        return FAIL(TC_BAD_DATA, "%s: was trained without labels, so its nodes have no classes",
                    operands[0]);
    TRY(job_map(&job, true));
    TRY(job_judge(&job));
    if (!job.score.count && tc_som_describe(job.som)->labels.class_count)
        command_say("no row has a class, so there is no accuracy to give");
    if (shared_options.json)
        TRY(output_json(job_figures_as_json(&job)));
    else
        job_print_figures(&job);
    return job_conclude(&job);
}

static struct poptOption map_options[] = {JSON_OPTION, DEVICE_OPTIONS, POPT_TABLEEND};

static struct poptOption evaluate_options[] = {
    JSON_OPTION, OPTION_TABLE(label_option_table, "Labels:"), DEVICE_OPTIONS, POPT_TABLEEND};

const Verb map_verb = {.name = "map",
                       .operands = "MODEL DATA...",
                       .summary = "Write each row's node, and its class, as CSV.",
                       .least = 2,
                       .most = ANY_NUMBER,
                       .options = map_options,
                       .run = map};

const Verb evaluate_verb = {.name = "evaluate",
                            .operands = "MODEL DATA...",
                            .summary = "Measure how well a map fits the data, and classifies it.",
                            .least = 2,
                            .most = ANY_NUMBER,
                            .options = evaluate_options,
                            .run = evaluate};
