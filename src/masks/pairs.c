/* Which mask goes with which picture. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/memory.h"
#include "tercet/io.h"
#include "tercet/masks.h"

/* Words that tell a file's role, and not which picture it is. */
static const char *const ROLES[] = {"mask",         "masks",  "label",      "labels", "seg",
                                    "segmentation", "gt",     "annotation", "image",  "images",
                                    "img",          "volume", "raw"};

size_t tc_file_stem(const char *path, const char **name) {
    const char *end = path + strlen(path);
    while (end > path + 1 && end[-1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end - path);
    *name = slash ? slash + 1 : path;
    if (end - *name > 3 && strncasecmp(end - 3, ".gz", 3) == 0)
        end -= 3;
    const char *dot = memrchr(*name, '.', end - *name);
    /* DICOM files are often named by a dotted number. */
    return (dot && dot > *name && isalpha((unsigned char)dot[1]) ? dot : end) - *name;
}

static bool is_role(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(ROLES); i++)
        if (strlen(ROLES[i]) == length && strncasecmp(ROLES[i], word, length) == 0)
            return true;
    return false;
}

/* The stem, or if loose its letters and digits in lower case, without the words of ROLES. */
static char *key_of(const char *path, bool is_loose) {
    const char *name;
    const size_t length = tc_file_stem(path, &name);
    char *key = memory_printf("%.*s", (int)length, name);
    if (!key || !is_loose)
        return key;
    char *end = key;
    for (const char *word = key; *word;) {
        size_t letters = 0;
        while (isalpha((unsigned char)word[letters]))
            letters++;
        if (is_role(word, letters)) {
            word += letters;
            continue;
        }
        for (const char *stop = word + (letters ? letters : 1); word < stop; word++)
            if (!strchr("_-. ", *word) ||
                (end > key && isdigit((unsigned char)end[-1]) && isdigit((unsigned char)word[1])))
                *end++ = (char)tolower((unsigned char)*word);
    }
    *end = '\0';
    return key;
}

typedef struct Named {
    char *key;
    size_t picture;
} Named;

typedef struct Matching {
    tc_files *pictures, *masks;
    Named *names;
    const char **mask_of; /* for each picture */
    bool *is_matched;     /* for each mask */
} Matching;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Named *)a)->key, ((const Named *)b)->key);
}

static tc_status match_mask(Matching *matching, size_t mask, bool is_loose) {
    const char *path = matching->masks->paths[mask];
    char **pictures = matching->pictures->paths;
    const Named *const names = matching->names;
    const Named *const last = names + matching->pictures->count - 1;
    AUTO_FREE char *key = key_of(path, is_loose);
    if (!key)
        return TC_OUT_OF_MEMORY;
    const Named *found = bsearch(&(Named){.key = key}, names, matching->pictures->count,
                                 sizeof *names, compare_names);
    if (!found)
        return TC_OK;
    if (found > names && compare_names(found, found - 1) == 0)
        found--;
    if (found < last && compare_names(found, found + 1) == 0)
        return FAIL(TC_BAD_DATA, "%s: could be the mask of %s or of %s", path,
                    pictures[found[0].picture], pictures[found[1].picture]);
    if (matching->mask_of[found->picture])
        return FAIL(TC_BAD_DATA, "%s: has two masks, %s and %s", pictures[found->picture],
                    matching->mask_of[found->picture], path);
    matching->mask_of[found->picture] = path;
    matching->is_matched[mask] = true;
    return TC_OK;
}

static tc_status match_all(Matching *matching, bool is_loose) {
    for (size_t i = 0; i < matching->pictures->count; i++) {
        memory_free(matching->names[i].key);
        matching->names[i] = (Named){key_of(matching->pictures->paths[i], is_loose), i};
        if (!matching->names[i].key)
            return TC_OUT_OF_MEMORY;
    }
    qsort(matching->names, matching->pictures->count, sizeof(Named), compare_names);
    for (size_t i = 0; i < matching->masks->count; i++)
        if (!matching->is_matched[i])
            TRY(match_mask(matching, i, is_loose));
    return TC_OK;
}

static tc_status add_pair(tc_pairs *pairs, const char *picture, const char *mask) {
    const size_t i = pairs->count++;
    pairs->pictures[i] = memory_printf("%s", picture);
    pairs->masks[i] = memory_printf("%s", mask);
    return pairs->pictures[i] && pairs->masks[i] ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status make_room(tc_pairs *pairs, size_t count) {
    TRY(ALLOCATE(pairs->pictures, count));
    return ALLOCATE(pairs->masks, count);
}

static tc_status list_folder(const char *folder, tc_listener listener, tc_files **files) {
    TRY(tc_files_list(folder, false, listener, files));
    return (*files)->count ? TC_OK : FAIL(TC_BAD_DATA, "%s: holds no pictures", folder);
}

/* Predicted masks can be corrected and used as labels where they lie, beside the other outputs. */
static bool is_other_output(const char *path) {
    const char *name;
    tc_file_stem(path, &name);
    return strstr(name, ".overlay.") || strstr(name, ".probability.");
}

static tc_status pair_folders(Matching *matching, const char *pictures, const char *masks,
                              tc_listener listener, tc_pairs *pairs) {
    TRY(list_folder(pictures, listener, &matching->pictures));
    TRY(list_folder(masks, listener, &matching->masks));
    const size_t count = matching->pictures->count;
    TRY(ALLOCATE(matching->names, count));
    TRY(ALLOCATE(matching->mask_of, count));
    TRY(ALLOCATE(matching->is_matched, matching->masks->count));
    TRY(match_all(matching, false));
    TRY(match_all(matching, true));
    for (size_t i = 0; i < matching->masks->count; i++)
        if (!matching->is_matched[i] && !is_other_output(matching->masks->paths[i]))
            return FAIL(TC_BAD_DATA, "%s: no picture in %s is named like this mask",
                        matching->masks->paths[i], pictures);

    TRY(make_room(pairs, count));
    const char *unlabelled = NULL;
    for (size_t i = 0; i < count; i++)
        if (matching->mask_of[i])
            TRY(add_pair(pairs, matching->pictures->paths[i], matching->mask_of[i]));
        else if (!unlabelled)
            unlabelled = matching->pictures->paths[i];
    if (pairs->count == 0)
        return FAIL(TC_BAD_DATA, "%s: holds no masks", masks);
    if (unlabelled)
        listener_tell(listener, "left out for want of a mask: %zu of %zu pictures, such as %s",
                      count - pairs->count, count, unlabelled);
    return TC_OK;
}

static tc_status find_pairs(const char *pictures, const char *masks, tc_listener listener,
                            tc_pairs *pairs) {
    struct stat a;
    struct stat b;
    const bool exist = stat(pictures, &a) == 0 && stat(masks, &b) == 0;
    if (file_is_same(pictures, masks))
        return FAIL(TC_BAD_DATA, "%s: is given as both the pictures and their masks", pictures);
    if (!exist || !S_ISDIR(a.st_mode) || !S_ISDIR(b.st_mode)) {
        for (int i = 0; !exist && i < 2; i++) { /* for the reason */
            tc_files *files;
            TRY(tc_files_list(i ? masks : pictures, false, (tc_listener){0}, &files));
            tc_files_destroy(files);
        }
        TRY(make_room(pairs, 1));
        return add_pair(pairs, pictures, masks);
    }
    Matching matching = {0};
    const tc_status status = pair_folders(&matching, pictures, masks, listener, pairs);
    for (size_t i = 0; matching.names && i < matching.pictures->count; i++)
        memory_free(matching.names[i].key);
    memory_free(matching.names);
    memory_free((void *)matching.mask_of);
    memory_free(matching.is_matched);
    tc_files_destroy(matching.pictures);
    tc_files_destroy(matching.masks);
    return status;
}

tc_status tc_pairs_find(const char *pictures, const char *masks, tc_listener listener,
                        tc_pairs **pairs) {
    TRY(ALLOCATE(*pairs, 1));
    const tc_status status = find_pairs(pictures, masks, listener, *pairs);
    if (status != TC_OK) {
        tc_pairs_destroy(*pairs);
        *pairs = NULL;
    }
    return status;
}

void tc_pairs_destroy(tc_pairs *pairs) {
    if (!pairs)
        return;
    for (size_t i = 0; i < pairs->count; i++) {
        memory_free(pairs->pictures[i]);
        memory_free(pairs->masks[i]);
    }
    memory_free(pairs->pictures);
    memory_free(pairs->masks);
    memory_free(pairs);
}
