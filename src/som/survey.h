/* What one pass over the training rows finds. */
#ifndef TERCET_SOM_SURVEY_H
#define TERCET_SOM_SURVEY_H

#include "core/random.h"
#include "som/som.h"

/* Rows from all over the table, scaled, with a column's mean in place of a missing cell. */
typedef struct Sample {
    float *rows; /* for memory_free, even after a failure */
    size_t count;
} Sample;

/* Sets the map's scaling, bounds and fingerprint, and draws a sample of at most `sample->count`. */
tc_status survey_rows(tc_som *som, const tc_rows *rows, Random *random, Sample *sample);

#endif
