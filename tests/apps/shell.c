#include "shell.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/memory.h"

char *out, *err;

void shell(int expected_status, const char *command) {
    /* Tests run side by side, and a sanitizer's finding must not pass for an ordinary failure. */
    AUTO_FREE char *script = memory_printf("export PATH='%s':$PATH OMP_WAIT_POLICY=passive "
                                           "ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99\n"
                                           "(%s) >.out 2>.err </dev/null",
                                           PROGRAMS, command);
    pid_t child;
    int status;
    cr_assert_eq(
        posix_spawnp(&child, "bash", NULL, NULL, (char *[]){"bash", "-ec", script, NULL}, environ),
        0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    memory_free(out);
    memory_free(err);
    out = scratch_read(".out", NULL);
    err = scratch_read(".err", NULL);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == expected_status,
              "`%s` exited with %d:\n%s%s", command, WEXITSTATUS(status), out, err);
}

json_t *shell_json(const char *command) {
    static json_t *latest;
    shell(0, command);
    json_decref(latest);
    latest = json_loads(out, 0, NULL);
    cr_assert(latest, "`%s` wrote no JSON:\n%s", command, out);
    return latest;
}

double number_at(const json_t *object, const char *key) {
    cr_assert(json_is_number(json_object_get(object, key)), "no number \"%s\" in:\n%s", key, out);
    return json_number_value(json_object_get(object, key));
}
