/* Finds a listed file from the way a table names it: by an ending of its path, in either case,
 * with either slash, and with or without the extension. */
#ifndef TERCET_DATASET_ENDINGS_H
#define TERCET_DATASET_ENDINGS_H

#include "core/status.h"
#include "tercet/io.h"

#define ENDINGS_NONE SIZE_MAX
#define ENDINGS_MANY (SIZE_MAX - 1)

typedef struct Ending {
    const char *text;
    size_t length, file;
} Ending;

typedef struct Endings {
    const char *folder;
    char *root;      /* the folder's absolute path */
    char *text;      /* every file's */
    Ending *endings; /* two a file, in the order of their text read backwards */
    size_t count;
} Endings;

/* Release the zeroed `endings` whether or not this succeeds. */
tc_status endings_index(const char *folder, const tc_files *files, Endings *endings);
void endings_release(Endings *endings);

/* The index of the file, or one of the two values above. */
size_t endings_find(const Endings *endings, const char *name);

#endif
