/* A trained map on data: `map` and `evaluate`. */
#include <stdio.h>

#include "common/output.h"
#include "core/memory.h"
#include "job.h"

static const char *class_of(const tc_som_info *info, int node) {
    return info->labels.class_count ? info->labels.names[info->labels.classes[node]] : NULL;
}

/* A table's rows are numbered from 1 in each file; a picture is its file. */
static void print_row(const Job *job, size_t file, size_t row) {
    const tc_som_info *info = tc_som_describe(job->som);
    const tc_records_info *data = job->data;
    const int width = info->design.lattice.width;
    const int node = job->nodes[row];
    if (info->features.glyph_side || data->file_count > 1) {
        output_csv_text(data->paths[file]);
        putchar(',');
    }
    if (!info->features.glyph_side)
        printf("%zu,", row - data->starts[file] + 1);
    if (node >= 0)
        printf("%d,%d,%d,%.6g", node, node % width, node / width, job->distances[row]);
    else
        fputs(",,,", stdout);
    if (info->labels.class_count) {
        putchar(',');
        output_csv_text(node >= 0 ? class_of(info, node) : "");
    }
    putchar('\n');
}

static json_t *rows_as_json(const Job *job) {
    const tc_som_info *info = tc_som_describe(job->som);
    const tc_records_info *data = job->data;
    const int width = info->design.lattice.width;
    json_auto_t *rows = json_array();
    for (size_t file = 0; file < data->file_count; file++)
        for (size_t row = data->starts[file]; row < data->starts[file + 1]; row++) {
            const int node = job->nodes[row];
            json_t *entry = json_pack("{so sI}", "file", output_text(data->paths[file]), "row",
                                      (json_int_t)(row - data->starts[file]) + 1);
            if (node >= 0)
                json_object_update_new(entry, json_pack("{si si si sf ss*}", "node", node, "x",
                                                        node % width, "y", node / width, "distance",
                                                        job->distances[row], "label",
                                                        class_of(info, node)));
            if (json_array_append_new(rows, entry) != 0)
                return NULL;
        }
    return json_incref(rows);
}

static tc_status map(const char *const *operands, size_t count) {
    DECLARE_JOB(job);
    record_options.skips_labels = true;
    TRY(job_open_model_and_data(&job, operands, count));
    TRY(ALLOCATE(job.distances, job.data->rows.count));
    TRY(job_map(&job, false));
    if (shared_options.json) {
        TRY(output_json(rows_as_json(&job)));
        return job_conclude(&job);
    }
    const tc_som_info *info = tc_som_describe(job.som);
    const bool are_pictures = info->features.glyph_side > 0;
    printf("%s%snode,x,y,distance%s\n", are_pictures || job.data->file_count > 1 ? "file," : "",
           are_pictures ? "" : "row,", info->labels.class_count ? ",label" : "");
    for (size_t file = 0; file < job.data->file_count; file++)
        for (size_t row = job.data->starts[file]; row < job.data->starts[file + 1]; row++)
            print_row(&job, file, row);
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
