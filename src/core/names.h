#ifndef TERCET_CORE_NAMES_H
#define TERCET_CORE_NAMES_H

#include <stddef.h>

#include "core/status.h"

/* TC_BAD_DATA unless the bytes are UTF-8. */
tc_status names_check_utf8(const char *bytes, size_t size);

/* Fails unless the name is UTF-8, as a model file needs. */
tc_status name_check(const char *name);

/* Copies a list of names into one allocation, for memory_free. NULL gives "1", "2"... */
tc_status names_copy(const char *const *names, size_t count, const char ***copy);

/* The index of `name`, or -1. */
int names_find(const char *const *names, int count, const char *name);

/* Natural order, with z9 before z10, whatever the locale. 0 only for equal names. */
int names_compare(const char *a, const char *b);

#endif
