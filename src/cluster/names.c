#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/cluster.h"
#include "core/memory.h"
#include "core/names.h"

enum {
    MOST_BYTES = 1 << 26
};

static int naturally(const void *left, const void *right) {
    return names_compare(*(const char *const *)left, *(const char *const *)right);
}

/* Adds one rank's names to the text, each with its zero byte. */
static tc_status hear_from(const tc_cluster *cluster, int root, const char *const *names, int count,
                           char **text, size_t *size) {
    const bool is_own = root == cluster_rank(cluster);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += strlen(names[i]) + 1;
    TRY(cluster_broadcast(cluster, &bytes, sizeof bytes, root));
    if (bytes > MOST_BYTES - *size)
        return FAIL(TC_TOO_LARGE, "the ranks' names have more than %d bytes", MOST_BYTES);
    char *grown = memory_resized(*text, *size + (size_t)bytes + 1, 1);
    if (!grown)
        return TC_OUT_OF_MEMORY;
    *text = grown;
    char *next = grown + *size;
    for (int i = 0; is_own && i < count; i++)
        next = stpcpy(next, names[i]) + 1;
    TRY(cluster_broadcast(cluster, grown + *size, (size_t)bytes, root));
    *size += (size_t)bytes;
    return TC_OK;
}

tc_status tc_cluster_unite_names(const tc_cluster *cluster, const char *const *names, int count,
                                 tc_names *all) {
    *all = (tc_names){0};
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    for (int root = 0; root < cluster_size(cluster); root++)
        TRY(hear_from(cluster, root, names, count, &text, &size));
    AUTO_FREE const char **list = NULL;
    TRY(ALLOCATE(list, size + 1));
    size_t listed = 0;
    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        list[listed++] = text + at;
    qsort(list, listed, sizeof *list, naturally);
    int kept = 0;
    for (size_t i = 0; i < listed; i++)
        if (kept == 0 || strcmp(list[i], list[kept - 1]) != 0)
            list[kept++] = list[i];
    TRY(names_copy(list, kept, &all->names));
    all->count = kept;
    return TC_OK;
}

void tc_names_clear(tc_names *names) {
    memory_free(names->names);
    *names = (tc_names){0};
}
