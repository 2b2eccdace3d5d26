#ifndef TERCET_CORE_THREADS_H
#define TERCET_CORE_THREADS_H

/* How many threads this process can keep busy: the least of its affinity mask and its cgroup
 * quota, rounded up. */
int threads_available(void);

/* The tightest quota on the cgroups that `membership` lists (as /proc/self/cgroup does) and on
 * their ancestors, in the hierarchy mounted at `root`. INT_MAX if there is none. */
int threads_in_quota(const char *membership, const char *root);

/* Call before each OpenMP region, so that a child forked later can run regions of its own. */
void threads_prepare(void);

#endif
