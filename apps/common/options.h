/* The options that mean the same in every program. */
#ifndef TERCET_APPS_OPTIONS_H
#define TERCET_APPS_OPTIONS_H

#include "common/command.h"
#include "tercet/device.h"

typedef struct SharedOptions {
    const char *device, *memory; /* NULL unless given */
    int threads;                 /* 0 unless given */
    long long seed;
    int json;
} SharedOptions;

extern SharedOptions shared_options;
extern struct poptOption device_option_table[];

/* Rows for a verb's option table. */
#define DEVICE_OPTIONS OPTION_TABLE(device_option_table, "Device:")
#define SEED_OPTION                                                                                \
    OPTION_WITH_DEFAULT("seed", LONGLONG, &shared_options.seed, "start of every random choice", "N")
#define JSON_OPTION OPTION("json", NONE, &shared_options.json, "write the results as JSON", NULL)

/* What --device, --threads and --memory ask for. */
tc_status options_for_device(tc_device_options *options);

/* Opens that device for a job of `work` multiply-adds, and names it on standard error. */
tc_status options_open_device(double work, tc_device **device);

#endif
