#include "dataset/endings.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "dataset/dataset.h"

static int plain(char letter) {
    return letter == '\\' ? '/' : tolower((unsigned char)letter);
}

/* Compares no more than the last `most` letters. */
static int compare_backwards(const Ending *a, const Ending *b, size_t most) {
    for (size_t back = 1; back <= most; back++) {
        const int left = back <= a->length ? plain(a->text[a->length - back]) : 0;
        const int right = back <= b->length ? plain(b->text[b->length - back]) : 0;
        if (left != right || left == 0)
            return left - right;
    }
    return 0;
}

static int by_whole_text(const void *left, const void *right) {
    return compare_backwards(left, right, SIZE_MAX);
}

static int by_ending(const void *ending, const void *path) {
    return compare_backwards(ending, path, ((const Ending *)ending)->length);
}

tc_status endings_index(const char *folder, const tc_files *files, Endings *endings) {
    endings->folder = folder;
    TRY(ALLOCATE(endings->root, PATH_MAX));
    if (!realpath(folder, endings->root))
        return FAIL(TC_FILE_FAILED, "%s: %s", folder, strerror(errno));
    size_t bytes = 0;
    for (size_t i = 0; i < files->count; i++)
        bytes += strlen(endings->root) + strlen(files->paths[i]) + sizeof "/";
    TRY(ALLOCATE(endings->text, bytes));
    TRY(ALLOCATE(endings->endings, 2 * files->count));

    char *text = endings->text;
    for (size_t i = 0; i < files->count; i++) {
        const size_t length = (size_t)sprintf(text, "%s/%s", endings->root,
                                              dataset_path_below(folder, files->paths[i]));
        const char *dot = strrchr(basename(text), '.');
        endings->endings[endings->count++] = (Ending){text, length, i};
        if (dot)
            endings->endings[endings->count++] = (Ending){text, (size_t)(dot - text), i};
        text += length + 1;
    }
    qsort(endings->endings, endings->count, sizeof(Ending), by_whole_text);
    return TC_OK;
}

void endings_release(Endings *endings) {
    memory_free(endings->root);
    memory_free(endings->text);
    memory_free(endings->endings);
}

static size_t find_joined(const Endings *endings, const char *start, const char *name) {
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", start, name);
    const Ending wanted = {text, strlen(text), 0};
    const Ending *first = endings->endings;
    const Ending *found = bsearch(&wanted, first, endings->count, sizeof *first, by_ending);
    if (!found)
        return ENDINGS_NONE;
    if ((found > first && by_ending(&wanted, found - 1) == 0) ||
        (found + 1 < first + endings->count && by_ending(&wanted, found + 1) == 0))
        return ENDINGS_MANY;
    return found->file;
}

size_t endings_find(const Endings *endings, const char *name) {
    name = dataset_path_below(endings->folder, name);
    while (plain(name[0]) == '/' || (name[0] == '.' && plain(name[1]) == '/'))
        name++;
    const size_t from_root = find_joined(endings, endings->root, name);
    return from_root != ENDINGS_NONE ? from_root : find_joined(endings, "", name);
}
