/* A folder of slices as one stack. */
#ifndef TERCET_IO_STACK_H
#define TERCET_IO_STACK_H

#include "tercet/io.h"

/* Checks that the files belong together, and sorts them by position if they have one. `spacing` is
 * then the usual distance between slices, and is otherwise left alone. */
tc_status stack_arrange(const char *folder, tc_files *files, const tc_picture_options *options,
                        double *spacing);

#endif
