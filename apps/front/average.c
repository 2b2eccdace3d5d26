#include <stdio.h>

#include "common/output.h"
#include "core/file.h"
#include "core/memory.h"
#include "front/job.h"

static const char *output_path;

static tc_status write_mean(const char *const *paths, size_t count, tc_classifier **sites) {
    DECLARE_JOB(job);
    for (size_t i = 0; i < count; i++) {
        TRY(file_check_distinct(output_path, paths[i]));
        TRY(job_load_float_model(&job, paths[i]));
        sites[i] = job.classifier;
        job.classifier = NULL;
        command_say("model %zu, %s, was trained on %llu pictures", i + 1, paths[i],
                    (unsigned long long)tc_classifier_describe(sites[i])->pictures);
    }
    TRY(tc_classifier_average((const tc_classifier *const *)sites, count, command_listener(),
                              &job.classifier));
    TRY(tc_classifier_save(job.classifier, output_path));
    if (shared_options.json)
        return output_json(json_pack("{so sI sI}", "model", output_text(output_path), "sites",
                                     (json_int_t)count, "count",
                                     (json_int_t)tc_classifier_describe(job.classifier)->pictures));
    printf("Wrote %s, the mean of %zu models.\n", output_path, count);
    return TC_OK;
}

static tc_status average(const char *const *operands, size_t count) {
    REQUIRE(output_path, "expected -o MODEL, the file to write");
    TRY(output_check_writable(output_path));
    AUTO_FREE tc_classifier **sites = memory_zeroed(count, sizeof(tc_classifier *));
    if (!sites)
        return TC_OUT_OF_MEMORY;
    const tc_status status = write_mean(operands, count, sites);
    for (size_t i = 0; i < count; i++)
        tc_classifier_destroy(sites[i]);
    return status;
}

static struct poptOption options[] = {OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
                                      JSON_OPTION, POPT_TABLEEND};

const Verb average_verb = {.name = "average",
                           .operands = "MODEL... -o MODEL",
                           .summary = "Average the models of several sites, by their sizes.",
                           .least = 1,
                           .most = ANY_NUMBER,
                           .options = options,
                           .run = average};
