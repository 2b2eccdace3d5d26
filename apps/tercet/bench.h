/* What the families of `tercet bench` cases share. A case is checked, and only then timed. */
#ifndef TERCET_TERCET_BENCH_H
#define TERCET_TERCET_BENCH_H

#include <jansson.h>

#include "harness/check.h"

typedef struct Bench {
    Check check; /* the device, seeded data and memory that lasts for the case */
    const char *name;
    json_t *row;
    const char *dump_folder; /* NULL unless a peer is to repeat the work */
    bool profiles;
} Bench;

typedef struct BenchFamily {
    const char *form;            /* how its cases are named, for the help */
    const char *const *defaults; /* ends with NULL */
    bool (*has_case)(const char *name);
    tc_status (*run)(Bench *bench);
} BenchFamily;

extern const BenchFamily DETECT_BENCH;
extern const BenchFamily MATRIX_BENCH;
extern const BenchFamily NET_BENCH;
extern const BenchFamily PLANES_BENCH;
extern const BenchFamily SEGMENT_BENCH;
extern const BenchFamily SGD_BENCH;
extern const BenchFamily SOM_BENCH;

/* Sets `key` in the row to the median time of a call. Calls are made warm, in runs of some
 * milliseconds with one wait at the end. */
tc_status bench_time(Bench *bench, const char *key, tc_status (*call)(void *context),
                     void *context);

/* Writes the floats to <dump folder>/<case>.<part>, if there is such a folder. */
tc_status bench_dump(const Bench *bench, const char *part, const float *values, size_t count);

/* The whole number that `text` is, or 0. */
int bench_number(const char *text);

#endif
