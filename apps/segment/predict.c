#include <stdio.h>
#include <sys/stat.h>

#include "common/output.h"
#include "common/progress.h"
#include "core/memory.h"
#include "job.h"

static const char *folder;
static int skips_probability, skips_overlay, is_deep, takes_stacks;

/* JSON objects serve as sets and lists of texts, which need not be UTF-8. */
typedef struct Batch {
    json_t *inputs;
    json_t *protected; /* every input, and the model, by device and inode */
    json_t *stems;     /* that have been written, each with its input */
    json_t *written;   /* for the input at hand */
    json_t *results;
} Batch;

static void release(Batch *batch) {
    json_t *const parts[] = {batch->inputs, batch->protected, batch->stems, batch->written,
                             batch->results};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_decref(parts[i]);
}

static tc_status stored(int failure) {
    return failure ? FAIL(TC_OUT_OF_MEMORY, "out of memory") : TC_OK;
}

typedef struct Identity {
    char text[48]; /* empty if there is no such file */
} Identity;

static Identity identity_of(const char *path) {
    Identity identity = {""};
    struct stat facts;
    if (stat(path, &facts) == 0)
        snprintf(identity.text, sizeof identity.text, "%llu:%llu", (unsigned long long)facts.st_dev,
                 (unsigned long long)facts.st_ino);
    return identity;
}

static tc_status protect(Batch *batch, const char *path) {
    const Identity identity = identity_of(path);
    return stored(*identity.text &&
                  json_object_set_new(batch->protected, identity.text, json_true()));
}

static tc_status add_input(Batch *batch, const char *path) {
    TRY(protect(batch, path));
    return stored(json_array_append_new(batch->inputs, json_string_nocheck(path)));
}

static tc_status add_operand(Batch *batch, const char *path) {
    if (takes_stacks)
        return add_input(batch, path);
    tc_files *files;
    TRY(tc_files_list(path, false, command_listener(), &files));
    tc_status status = files->count ? TC_OK : FAIL(TC_BAD_DATA, "%s: holds no pictures", path);
    for (size_t i = 0; status == TC_OK && i < files->count; i++)
        status = add_input(batch, files->paths[i]);
    tc_files_destroy(files);
    return status;
}

static tc_status approve(void *context, const char *path) {
    Batch *batch = context;
    if (json_object_get(batch->protected, identity_of(path).text))
        return FAIL(TC_FILE_FAILED, "%s: is an input, and will not be overwritten", path);
    return stored(json_array_append_new(batch->written, output_text(path)));
}

static tc_status predict_one(const Job *job, Batch *batch, const char *path) {
    const char *name;
    const size_t length = tc_file_stem(path, &name);
    AUTO_FREE char *stem = memory_printf("%s/%.*s", folder, (int)length, name);
    if (!stem)
        return TC_OUT_OF_MEMORY;
    const char *earlier = json_string_value(json_object_get(batch->stems, stem));
    if (earlier)
        return FAIL(TC_FILE_FAILED, "%s: its results would have the names of those of %s", path,
                    earlier);

    json_array_clear(batch->written);
    const tc_segment_outputs outputs = {.stem = stem,
                                        .kinds = TC_OUTPUT_MASK |
                                                 (skips_probability ? 0 : TC_OUTPUT_PROBABILITY) |
                                                 (skips_overlay ? 0 : TC_OUTPUT_OVERLAY),
                                        .is_deep = is_deep,
                                        .approve = approve,
                                        .context = batch,
                                        .listener = command_listener()};
    TRY(tc_segment_file(job->runner, path, &outputs));
    TRY(stored(json_object_set_new_nocheck(batch->stems, stem, json_string_nocheck(path))));
    return stored(
        json_array_append_new(batch->results, json_pack("{so so}", "file", output_text(path),
                                                        "outputs", json_copy(batch->written))));
}

static tc_status predict(const char *const *operands, size_t count) {
    REQUIRE(folder, "expected -o FOLDER, where to write");
    DECLARE_JOB(job);
    __attribute__((cleanup(release)))
    Batch batch = {json_array(), json_object(), json_object(), json_array(), json_array()};
    TRY(job_load_model(&job, operands[0]));
    TRY(protect(&batch, operands[0]));
    for (size_t i = 1; i < count; i++)
        TRY(job_note(&job, operands[i], add_operand(&batch, operands[i])));
    const size_t inputs = json_array_size(batch.inputs);
    if (inputs == 0)
        return job_conclude(&job, "nothing was written");
    TRY(output_make_folder(folder));
    TRY(job_open_runner(&job, json_string_value(json_array_get(batch.inputs, 0)), inputs));
    for (size_t i = 0; i < inputs; i++) {
        const char *path = json_string_value(json_array_get(batch.inputs, i));
        progress_show("segmenting", (double)i / (double)inputs);
        TRY(job_note(&job, path, predict_one(&job, &batch, path)));
    }

    const size_t done = json_array_size(batch.results);
    progress_erase();
    if (shared_options.json)
        TRY(output_json(json_incref(batch.results)));
    else if (done)
        printf("Wrote the results for %zu picture%s in %s.\n", done, done == 1 ? "" : "s", folder);
    return job_conclude(&job, done ? "the others were segmented" : "nothing was written");
}

static struct poptOption options[] = {
    OPTION_OUTPUT(&folder, "where to write NAME.mask, NAME.probability and NAME.overlay", "FOLDER"),
    OPTION("no-probability", NONE, &skips_probability, "leave out the probabilities", NULL),
    OPTION("no-overlay", NONE, &skips_overlay, "leave out the overlay", NULL),
    OPTION("16-bit", NONE, &is_deep, "probabilities run to 65535, not to 255", NULL),
    OPTION("stack", NONE, &takes_stacks,
           "each folder is one stack of slices, such as a DICOM series", NULL),
    JSON_OPTION,
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb predict_verb = {.name = "predict",
                           .operands = "MODEL PATH... -o FOLDER",
                           .summary = "Segment pictures, stacks and folders of them.",
                           .least = 2,
                           .most = ANY_NUMBER,
                           .options = options,
                           .run = predict};
