#ifndef TERCET_APPS_TERCET_METADATA_H
#define TERCET_APPS_TERCET_METADATA_H

#include "core/status.h"

/* Checks a model of any kind, and prints its metadata and its tensors' shapes. */
tc_status metadata_print(const char *path);

#endif
