#ifndef TERCET_TESTS_DEVICE_HELPERS_H
#define TERCET_TESTS_DEVICE_HELPERS_H

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "support/scratch.h"
#include "tercet/device.h"

static inline tc_status open_by_id(const char *id, tc_device **device) {
    return tc_device_open(&(tc_device_options){.id = id}, device);
}

/* The exit status of a shell command. */
static inline int shell(const char *command) {
    return WEXITSTATUS(system(command)); // NOLINT(cert-env33-c): the test's own fixed text
}

#endif
