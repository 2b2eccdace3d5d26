/* What the names of a model's classes mean. */
#ifndef TERCET_METRICS_CLASSES_H
#define TERCET_METRICS_CLASSES_H

#include "core/status.h"

/* Of two, the one that is not named like "normal", and failing that the second. Otherwise -1. */
int classes_guess_positive(const char *const *classes, int count);

/* The index of the class with this name, ignoring case if none has it exactly. */
tc_status classes_find(const char *const *classes, int count, const char *name, int *index);

/* Fails for two that differ only in case, which may be one class spelt in two ways. */
tc_status classes_check_distinct(const char *const *classes, int count);

#endif
