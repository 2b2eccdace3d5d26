#include "runner/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/output.h"
#include "core/file.h"

typedef struct Result {
    const char *device, *name, *reason;
    Outcome outcome;
    double seconds;
    struct Result *next;
} Result;

void results_add(Results *results, const char *device, const char *name, Outcome outcome,
                 const char *reason, double seconds) {
    Result *result = ARENA_NEW(&results->arena, Result, 1);
    *result = (Result){arena_text(&results->arena, device),
                       name,
                       arena_text(&results->arena, reason),
                       outcome,
                       seconds,
                       NULL};
    *(results->last ? &results->last->next : &results->first) = result;
    results->last = result;
    results->counts[outcome]++;
    if (outcome == OUTCOME_FAILED)
        command_say("FAILED %s on %s: %s", name, device, reason);
}

void results_add_status(Results *results, const char *device, const char *name, tc_status status,
                        double seconds) {
    results_add(results, device, name, status == TC_OK ? OUTCOME_PASSED : OUTCOME_FAILED,
                status == TC_OK ? "" : tc_error_message(), seconds);
}

static bool is_on(const Result *result, const char *backend) {
    return strncmp(result->device, backend, strlen(backend)) == 0;
}

bool results_has_backend(const Results *results, const char *backend, bool passed) {
    for (const Result *result = results->first; result; result = result->next)
        if (is_on(result, backend) && (!passed || result->outcome == OUTCOME_PASSED))
            return true;
    return false;
}

/* NULL if it ran. */
static const char *why_not_run(const Results *results, const char *backend) {
    const char *reason = NULL;
    for (const Result *result = results->first; result; result = result->next) {
        if (is_on(result, backend) && result->seconds > 0)
            return NULL;
        if (is_on(result, backend) && !reason)
            reason = result->reason;
    }
    return reason ? reason : "not asked for";
}

tc_status results_print(const Results *results, const char *const *backends, bool as_json) {
    const int *counts = results->counts;
    if (!as_json) {
        for (; *backends; backends++)
            if (why_not_run(results, *backends))
                printf("%s did not run: %s\n", *backends, why_not_run(results, *backends));
        printf("%d passed, %d failed, %d skipped\n", counts[OUTCOME_PASSED], counts[OUTCOME_FAILED],
               counts[OUTCOME_SKIPPED]);
        return TC_OK;
    }
    json_t *not_run = json_object();
    for (; *backends; backends++)
        if (why_not_run(results, *backends))
            json_object_set_new(not_run, *backends, output_text(why_not_run(results, *backends)));
    return output_json(json_pack("{si si si so}", "passed", counts[OUTCOME_PASSED], "failed",
                                 counts[OUTCOME_FAILED], "skipped", counts[OUTCOME_SKIPPED],
                                 "not_run", not_run));
}

/* XML has no way to say most control characters, nor bytes that are not UTF-8. */
static void write_attribute(FILE *xml, const char *name, const char *value) {
    json_t *text = output_text(value);
    fprintf(xml, " %s=\"", name);
    for (const char *next = text ? json_string_value(text) : ""; *next; next++)
        if (strchr("<>&\"\n", *next))
            fprintf(xml, "&#%d;", *next);
        else
            fputc((unsigned char)*next < ' ' ? ' ' : *next, xml);
    fputc('"', xml);
    json_decref(text);
}

static void write_case(FILE *xml, const Result *result) {
    fputs("    <testcase", xml);
    write_attribute(xml, "classname", result->device);
    write_attribute(xml, "name", result->name);
    fprintf(xml, " time=\"%.3f\">", result->seconds);
    if (result->outcome != OUTCOME_PASSED) {
        fputs(result->outcome == OUTCOME_FAILED ? "<failure" : "<skipped", xml);
        write_attribute(xml, "message", result->reason);
        fputs("/>", xml);
    }
    fputs("</testcase>\n", xml);
}

static void write_suite(FILE *xml, const Results *results, const char *suite) {
    const int *counts = results->counts;
    double seconds = 0;
    for (const Result *result = results->first; result; result = result->next)
        seconds += result->seconds;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", xml);
    write_attribute(xml, "name", suite);
    fprintf(xml, " tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\" time=\"%.3f\">\n",
            counts[OUTCOME_PASSED] + counts[OUTCOME_FAILED] + counts[OUTCOME_SKIPPED],
            counts[OUTCOME_FAILED], counts[OUTCOME_SKIPPED], seconds);
    for (const Result *result = results->first; result; result = result->next)
        write_case(xml, result);
    fputs("  </testsuite>\n</testsuites>\n", xml);
}

tc_status results_write_junit(const Results *results, const char *suite, const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *xml = open_memstream(&text, &size);
    if (!xml)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    write_suite(xml, results, suite);
    const tc_status status =
        fclose(xml) == 0 ? file_replace(path, text, size) : FAIL(TC_OUT_OF_MEMORY, "out of memory");
    free(text);
    return status;
}
