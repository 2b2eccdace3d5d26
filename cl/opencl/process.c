#include "cl/opencl/process.h"

#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char cache_folder[PATH_MAX];
static pid_t temporary_owner;

static bool use_folder(const char *parent, const char *name) {
    if (!parent || parent[0] != '/')
        return false;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", parent, name);
    mkdir(folder, S_IRWXU);
    if (access(folder, W_OK | X_OK) != 0 ||
        snprintf(cache_folder, sizeof cache_folder, "%s/tercet", folder) >= PATH_MAX)
        return false;
    mkdir(cache_folder, S_IRWXU);
    return access(cache_folder, W_OK | X_OK) == 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_temporary_folder(void) {
    if (getpid() == temporary_owner)
        nftw(cache_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* POCL shows no device at all unless it can write a cache. */
static void find_cache_folder(tc_listener listener) {
    const char *cache_home = getenv("XDG_CACHE_HOME");
    if (cache_home && *cache_home ? use_folder(cache_home, "")
                                  : use_folder(getenv("HOME"), "/.cache"))
        return;
    const char *temporary = getenv("TMPDIR");
    snprintf(cache_folder, sizeof cache_folder, "%s/tercet-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(cache_folder)) {
        cache_folder[0] = '\0';
        return;
    }
    temporary_owner = getpid();
    atexit(remove_temporary_folder);
    setenv("POCL_CACHE_DIR", cache_folder, false);
    listener_tell(listener, "the cache folder cannot be written, so OpenCL kernels are built anew "
                            "for this run; set XDG_CACHE_HOME to keep them");
}

void process_prepare(int threads, tc_listener listener) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_prepared;
    pthread_mutex_lock(&lock);
    if (!is_prepared) {
        char count[16];
        snprintf(count, sizeof count, "%d", threads);
        setenv("POCL_MAX_PTHREAD_COUNT", count, false); /* up to POCL 3 */
        setenv("POCL_CPU_MAX_CU_COUNT", count, false);
        find_cache_folder(listener);
        is_prepared = true;
    }
    pthread_mutex_unlock(&lock);
}

const char *process_cache_folder(void) {
    return cache_folder[0] ? cache_folder : NULL;
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

void process_take_turn(SignalHandlers *handlers) {
    pthread_mutex_lock(&turn);
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &handlers->actions[number]);
}

void process_end_turn(const SignalHandlers *handlers) {
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, &handlers->actions[number], NULL);
    pthread_mutex_unlock(&turn);
}
