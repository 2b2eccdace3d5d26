/* A report on sorting things into classes, for people and as JSON. */
#ifndef TERCET_APPS_REPORT_H
#define TERCET_APPS_REPORT_H

#include <jansson.h>

#include "tercet/metrics.h"

typedef struct Findings {
    const tc_report *report;
    const char *const *classes;
    int positive;                         /* or -1 */
    const tc_operating_point *thresholds; /* NULL, or one a class */
} Findings;

void report_print(const Findings *findings);
json_t *report_as_json(const Findings *findings);

#endif
