#include "core/threads.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads up to two numbers. Words such as "max", and an absent file, read as 0. */
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    char path[PATH_MAX + 32];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtod(line, &rest);
    numbers[1] = strtod(rest, NULL);
}

static int quota_of_folder(const char *folder) {
    double quota[2];
    double period[2];
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        if (quota[0] <= 0)
            return INT_MAX;
        read_numbers(folder, "cpu.cfs_period_us", period);
    }
    return (int)fmin(ceil(quota[0] / period[0]), INT_MAX);
}

/* `line` is "id:controllers:path". Version 2 names no controllers. */
static int quota_of_membership(char *line, const char *root) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *path = strsep(&line, "\n");
    if (!path || (*controllers && !strstr(controllers, "cpu")))
        return INT_MAX;

    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, path);
    const char *mount_end = folder + strlen(root) + 1 + strlen(controllers);
    int least = INT_MAX;
    for (char *end = strchr(folder, '\0'); end && end >= mount_end; end = strrchr(folder, '/')) {
        *end = '\0';
        const int quota = quota_of_folder(folder);
        least = quota < least ? quota : least;
    }
    return least;
}

int threads_in_quota(const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    int least = INT_MAX;
    char line[PATH_MAX / 2];
    while (fgets(line, sizeof line, file)) {
        const int quota = quota_of_membership(line, root);
        least = quota < least ? quota : least;
    }
    fclose(file);
    return least;
}

int threads_available(void) {
    cpu_set_t mask;
    const int allowed = sched_getaffinity(0, sizeof mask, &mask) == 0
                            ? CPU_COUNT(&mask)
                            : (int)sysconf(_SC_NPROCESSORS_ONLN);
    const int quota = threads_in_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < allowed ? quota : allowed;
}

static _Thread_local bool has_pool;

static void dismiss_pool(void) {
    if (has_pool)
        omp_pause_resource_all(omp_pause_soft);
    has_pool = false;
}

/* A child would wait for ever on pool threads that exist only in its parent. */
static void watch_for_forks(void) {
    pthread_atfork(dismiss_pool, NULL, NULL);
}

void threads_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    has_pool = true;
}
