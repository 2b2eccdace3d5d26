#include "core/file.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "support/scratch.h"
#include "support/sweep.h"

TestSuite(file, .init = scratch_enter, .fini = scratch_leave);

static void assert_holds(const char *path, const char *text) {
    AUTO_FREE char *contents = scratch_read(path, NULL);
    cr_assert_str_eq(contents, text);
}

static mode_t mode_of(const char *path) {
    struct stat facts;
    cr_assert_eq(lstat(path, &facts), 0);
    return facts.st_mode;
}

Test(file, links_are_written_through_even_if_they_lead_nowhere_yet) {
    cr_assert(!mkdir("models", 0700) && !symlink("second", "models/first") &&
              !symlink("../model", "models/second") && !symlink("loop", "loop"));
    scratch_write("models/first", "old");
    scratch_write("models/first", "new");
    assert_holds("model", "new");
    cr_assert(S_ISLNK(mode_of("models/first")) && S_ISLNK(mode_of("models/second")));
    ASSERT_FAILS(file_replace("loop", "", 0), TC_FILE_FAILED, "loop: cannot be written");
}

Test(file, a_new_one_obeys_the_umask_and_an_old_one_keeps_its_permissions) {
    umask(027);
    scratch_write("model", "old");
    cr_assert_eq(mode_of("model"), S_IFREG | 0640);
    chmod("model", 0604);
    scratch_write("model", "new");
    cr_assert_eq(mode_of("model"), S_IFREG | 0604);
}

Test(file, the_longest_name_leaves_room_for_a_draft) {
    char name[NAME_MAX + 1] = "";
    memset(name, 'n', NAME_MAX);
    scratch_write(name, "text");
    assert_holds(name, "text");
}

Test(file, only_regular_files_are_read_or_replaced) {
    cr_assert(!mkfifo("pipe", 0600) && !symlink("pipe", "link"));
    const char *const paths[] = {"pipe", "link", ".", "absent/"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        ASSERT_FAILS(file_check_room(paths[i], 1), TC_FILE_FAILED, "not a regular file");
    ASSERT_FAILS(file_check_room("absent/model", 1), TC_FILE_FAILED, "No such file");
    ASSERT_FAILS(file_read("pipe", 10, &(char *){0}, &(size_t){0}), TC_FILE_FAILED,
                 "not a regular");
    cr_assert(S_ISFIFO(mode_of("pipe")));
}

Test(file, is_the_same_under_any_name) {
    scratch_write("a", "text");
    scratch_write("twin", "text");
    cr_assert(!link("a", "hard") && !symlink("a", "soft"));
    cr_assert(file_is_same("hard", "./soft"));
    cr_assert(!file_is_same("a", "twin") && !file_is_same("absent", "absent"));
    ASSERT_FAILS(file_check_distinct("soft", "hard"), TC_FILE_FAILED, "soft: is an input");
}

static tc_status replace(void *path) {
    return file_replace(path, "text", 4);
}

static void assert_no_draft(void *context) {
    (void)context;
    cr_assert_eq(glob(".draft-*", 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
}

Test(file, every_allocation_may_fail) {
    cr_assert_eq(symlink("model", "link"), 0);
    SWEEP(.work = replace, .context = "link", .after = assert_no_draft);
}
