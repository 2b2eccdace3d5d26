/* The collective calls as the models make them: a process alone is a cluster of one. */
#ifndef TERCET_CLUSTER_CLUSTER_H
#define TERCET_CLUSTER_CLUSTER_H

#include <stdint.h>

#include "core/status.h"
#include "tercet/cluster.h"

static inline int cluster_rank(const tc_cluster *cluster) {
    return cluster ? cluster->rank : 0;
}

static inline int cluster_size(const tc_cluster *cluster) {
    return cluster ? cluster->size : 1;
}

tc_status cluster_reduce(const tc_cluster *cluster, void *values, size_t count,
                         tc_reduction reduction);
tc_status cluster_broadcast(const tc_cluster *cluster, void *bytes, size_t size, int root);

/* Fails on every rank unless all have the same checksum of `what`. Ranks that differ would give a
 * wrong result, or wait for ever. */
tc_status cluster_agree(const tc_cluster *cluster, uint64_t checksum, const char *what);

#endif
