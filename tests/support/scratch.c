#include "support/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/file.h"

static char folder[PATH_MAX];

/* The fuzzers start from the files that tests make. */
static const char *place_to_keep(void) {
    return getenv("TERCET_KEEP_TEST_FILES");
}

void scratch_enter(void) {
    snprintf(folder, sizeof folder, "%s/tercet-test-XXXXXX",
             place_to_keep() ? place_to_keep() : "/tmp");
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    (void)type;
    (void)place;
    return remove(path);
}

void scratch_leave(void) {
    if (!place_to_keep())
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *scratch_read(const char *path, size_t *size) {
    char *contents;
    size_t ignored;
    ASSERT_OK(file_read(path, INT32_MAX, &contents, size ? size : &ignored));
    return contents;
}

void scratch_write(const char *path, const char *text) {
    ASSERT_OK(file_replace(path, text, strlen(text)));
}
