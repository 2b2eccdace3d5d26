/* A trained map as files: `plot` and `export`. */
#include <ctype.h>
#include <stdio.h>

#include "common/output.h"
#include "core/memory.h"
#include "job.h"
#include "tercet/plot.h"

enum {
    MOST_PLANES = 256
};

static const char *output_path;

typedef struct Gallery {
    const Job *job;
    const char *model;
    float *values; /* for each node */
    int drawn;
} Gallery;

static tc_status draw(Gallery *gallery, const float *values, const char *title, const char *name) {
    AUTO_FREE char *path = memory_printf("%s/%s.svg", output_path, name);
    if (!path)
        return TC_OUT_OF_MEMORY;
    TRY(job_check_output(gallery->job, path, gallery->model));
    gallery->drawn++;
    return tc_plot_nodes(gallery->job->som, values, title, path);
}

/* A column's name may be anything, so only its letters and digits go into the file's. */
static tc_status draw_planes(Gallery *gallery) {
    const tc_som_info *info = tc_som_describe(gallery->job->som);
    AUTO_FREE float *weights = NULL;
    TRY(ALLOCATE(weights, (size_t)info->nodes * info->columns));
    tc_som_get_weights(gallery->job->som, weights);
    if (info->columns > MOST_PLANES)
        command_say("only the first %d of %d columns are drawn", MOST_PLANES, info->columns);
    for (int column = 0; column < info->columns && column < MOST_PLANES; column++) {
        for (size_t node = 0; node < (size_t)info->nodes; node++)
            gallery->values[node] = weights[node * info->columns + column];
        const char *title = info->features.names[column];
        char name[64];
        snprintf(name, sizeof name, "plane-%d-%.40s", column + 1, title);
        for (char *letter = name; *letter; letter++)
            if (!isalnum((unsigned char)*letter))
                *letter = '-';
        TRY(draw(gallery, gallery->values, title, name));
    }
    return TC_OK;
}

static tc_status plot(const char *const *operands, size_t count) {
    REQUIRE(output_path, "expected -o FOLDER, where the pictures go");
    DECLARE_JOB(job);
    record_options.skips_labels = true;
    TRY(job_open_model_and_data(&job, operands, count));
    TRY(output_make_folder(output_path));
    const tc_som_info *info = tc_som_describe(job.som);
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, info->nodes));
    Gallery gallery = {&job, operands[0], values, 0};

    tc_som_heights(job.som, values);
    TRY(draw(&gallery, values, "U-matrix: mean distance to neighbours", "u-matrix"));
    if (info->labels.class_count)
        TRY(draw(&gallery, NULL, "Classes", "classes"));
    if (job.data) {
        TRY(job_map(&job, false));
        TRY(tc_som_label(job.som, job.device, job.nodes, job.data->rows.count, NULL));
    }
    for (int node = 0; node < info->nodes; node++)
        values[node] = (float)info->hits[node];
    TRY(draw(&gallery, values, "Hits: rows won", "hits"));
    if (!info->features.glyph_side)
        TRY(draw_planes(&gallery));
    printf("Wrote %d pictures in %s.\n", gallery.drawn, output_path);
    return job_conclude(&job);
}

static tc_status export(const char *const *operands, size_t count) {
    REQUIRE(output_path, "expected -o PREFIX, which begins the files' names");
    DECLARE_JOB(job);
    record_options.skips_labels = true;
    TRY(job_open_model_and_data(&job, operands, count));
    AUTO_FREE char *weights = memory_printf("%s.wts", output_path);
    AUTO_FREE char *heights = memory_printf("%s.umx", output_path);
    AUTO_FREE char *matches = memory_printf("%s.bm", output_path);
    if (!weights || !heights || !matches)
        return TC_OUT_OF_MEMORY;
    TRY(job_check_output(&job, weights, operands[0]));
    TRY(job_check_output(&job, heights, operands[0]));
    if (job.data) {
        TRY(job_check_output(&job, matches, operands[0]));
        TRY(job_map(&job, false));
        TRY(tc_som_write_matches(job.som, job.nodes, job.data->rows.count, matches));
    }
    TRY(tc_som_write_weights(job.som, weights));
    TRY(tc_som_write_heights(job.som, heights));
    return job_conclude(&job);
}

static struct poptOption plot_options[] = {
    OPTION_OUTPUT(&output_path, "where the pictures go", "FOLDER"), DEVICE_OPTIONS, POPT_TABLEEND};

static struct poptOption export_options[] = {
    OPTION_OUTPUT(&output_path, "begins the files' names", "PREFIX"), DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb plot_verb = {
    .name = "plot",
    .operands = "MODEL [DATA...] -o FOLDER",
    .summary = "Draw the U-matrix, classes, hits (of DATA, if given) and component planes.",
    .least = 1,
    .most = ANY_NUMBER,
    .options = plot_options,
    .run = plot};

const Verb export_verb = {.name = "export",
                          .operands = "MODEL [DATA...] -o PREFIX",
                          .summary = "Write .wts and .umx, and .bm for DATA, as somoclu does.",
                          .least = 1,
                          .most = ANY_NUMBER,
                          .options = export_options,
                          .run = export};
