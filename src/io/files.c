/* Which pictures a folder holds. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/names.h"
#include "io/format.h"

/* A folder being walked, and the one that it was reached from. */
typedef struct Visit {
    const struct Visit *parent;
    dev_t device;
    ino_t inode;
} Visit;

typedef struct Walk {
    tc_files *files;
    tc_listener listener;
    bool nested;
    size_t left_out;
    char *first_left_out;
} Walk;

typedef tc_status EntryAction(Walk *walk, const Visit *visit, const char *path, bool is_folder);

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return names_compare((*a)->d_name, (*b)->d_name);
}

static int is_wanted(const struct dirent *entry) {
    static const char *const litter[] = {"Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX",
                                         "Icon\r",    "@eaDir",      "DICOMDIR",    "lost+found"};
    for (size_t i = 0; i < COUNT_OF(litter); i++)
        if (strcasecmp(entry->d_name, litter[i]) == 0)
            return false;
    return entry->d_name[0] != '.';
}

static bool is_a_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* A file that cannot be opened may be a picture, and its reader will say what is wrong. */
static bool is_a_picture(const char *path) {
    tc_format format;
    int64_t size;
    if (format_of_name(path, &format))
        return true;
    return !name_ends_with(path, ".gz") && format_of_file(path, &format, &size) != TC_BAD_DATA;
}

static tc_status act_on_entry(Walk *walk, const Visit *visit, const char *folder,
                              const struct dirent *entry, EntryAction *action) {
    AUTO_FREE char *path =
        memory_printf("%s%s%s", folder, name_ends_with(folder, "/") ? "" : "/", entry->d_name);
    if (!path)
        return TC_OUT_OF_MEMORY;
    return action(walk, visit, path, entry->d_type != DT_REG && is_a_folder(path));
}

static tc_status walk_folder(Walk *walk, const Visit *parent, const char *folder,
                             EntryAction *action) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", folder, strerror(errno));
    const Visit visit = {parent, facts.st_dev, facts.st_ino};
    for (const Visit *above = parent; above; above = above->parent)
        if (above->device == visit.device && above->inode == visit.inode)
            return TC_OK; /* a link back up */

    struct dirent **entries;
    const int count = scandir(folder, &entries, is_wanted, compare_entries);
    if (count < 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", folder, strerror(errno));
    tc_status status = TC_OK;
    for (int i = 0; i < count; i++) {
        if (status == TC_OK)
            status = act_on_entry(walk, &visit, folder, entries[i], action);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static tc_status append_copy(char ***list, size_t count, const char *text) {
    const bool is_full = (count & (count - 1)) == 0; /* lists double */
    if (is_full) {
        char **longer = memory_resized(*list, 2 * count + 1, sizeof *longer);
        if (!longer)
            return TC_OUT_OF_MEMORY;
        *list = longer;
    }
    (*list)[count] = memory_printf("%s", text);
    return (*list)[count] ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status add_path(tc_files *files, const char *path) {
    TRY(append_copy(&files->paths, files->count, path));
    files->count++;
    return TC_OK;
}

static tc_status leave_out(Walk *walk, const char *path) {
    if (walk->left_out++ == 0)
        walk->first_left_out = memory_printf("%s", path);
    return walk->first_left_out ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status take_picture(Walk *walk, const Visit *visit, const char *path, bool is_folder) {
    /* A closed folder is listed, to be named by a reader while the other pictures are done. */
    if (is_folder && walk->nested)
        return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0
                   ? walk_folder(walk, visit, path, take_picture)
                   : add_path(walk->files, path);
    return !is_folder && is_a_picture(path) ? add_path(walk->files, path) : leave_out(walk, path);
}

static tc_status take_class(Walk *walk, const Visit *visit, const char *path, bool is_folder) {
    if (!is_folder)
        return leave_out(walk, path);
    tc_files *files = walk->files;
    const size_t first = files->count;
    TRY(walk_folder(walk, visit, path, take_picture));
    if (files->count == first) {
        listener_tell(walk->listener, "%s: holds no pictures, so it is no class", path);
        return TC_OK;
    }
    int *classes = memory_resized(files->classes, files->count, sizeof *classes);
    if (!classes)
        return TC_OUT_OF_MEMORY;
    files->classes = classes;
    for (size_t i = first; i < files->count; i++)
        classes[i] = files->class_count;
    TRY(append_copy(&files->class_names, files->class_count, basename(path)));
    files->class_count++;
    return TC_OK;
}

static tc_status fill(Walk *walk, const char *path, bool by_class) {
    if (!by_class)
        return is_a_folder(path) ? walk_folder(walk, NULL, path, take_picture)
                                 : add_path(walk->files, path);
    TRY(walk_folder(walk, NULL, path, take_class));
    if (walk->files->class_count == 0)
        return FAIL(TC_BAD_DATA, "%s: expected one folder of pictures for each class", path);
    return TC_OK;
}

static tc_status list(Walk walk, const char *path, bool by_class, tc_files **files) {
    REQUIRE(files, "listing needs a place for the list");
    *files = NULL;
    REQUIRE(path, "listing needs a path");
    TRY(ALLOCATE(walk.files, 1));
    const tc_status status = fill(&walk, path, by_class);
    if (status != TC_OK) {
        tc_files_destroy(walk.files);
    } else {
        *files = walk.files;
        if (walk.left_out == 1)
            listener_tell(walk.listener, "left out %s", walk.first_left_out);
        else if (walk.left_out > 1)
            listener_tell(walk.listener, "left out %s and %zu more that are not pictures%s",
                          walk.first_left_out, walk.left_out - 1, by_class ? " in a class" : "");
    }
    memory_free(walk.first_left_out);
    return status;
}

tc_status tc_files_list(const char *path, bool nested, tc_listener listener, tc_files **files) {
    return list((Walk){.listener = listener, .nested = nested}, path, false, files);
}

tc_status tc_files_list_classes(const char *folder, tc_listener listener, tc_files **files) {
    return list((Walk){.listener = listener, .nested = true}, folder, true, files);
}

void tc_files_destroy(tc_files *files) {
    if (!files)
        return;
    for (size_t i = 0; i < files->count; i++)
        memory_free(files->paths[i]);
    for (int i = 0; i < files->class_count; i++)
        memory_free(files->class_names[i]);
    memory_free(files->paths);
    memory_free(files->classes);
    memory_free(files->class_names);
    memory_free(files);
}
