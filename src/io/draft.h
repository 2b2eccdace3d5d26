/* Text that is printed into memory, with decimal points whatever the locale, and then saved whole.
 */
#ifndef TERCET_IO_DRAFT_H
#define TERCET_IO_DRAFT_H

#include <stdio.h>

#include "core/status.h"

tc_status draft_save(const char *path, void (*print)(FILE *file, const void *subject),
                     const void *subject);

#endif
