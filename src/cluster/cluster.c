#include "cluster/cluster.h"

static tc_status explain(const tc_cluster *cluster, tc_status status) {
    if (status != TC_OK)
        return FAIL(status, "rank %d lost touch with the others", cluster->rank);
    return TC_OK;
}

tc_status cluster_reduce(const tc_cluster *cluster, void *values, size_t count,
                         tc_reduction reduction) {
    if (cluster_size(cluster) == 1)
        return TC_OK;
    return explain(cluster, cluster->reduce(cluster->context, values, count, reduction));
}

tc_status cluster_broadcast(const tc_cluster *cluster, void *bytes, size_t size, int root) {
    if (cluster_size(cluster) == 1)
        return TC_OK;
    return explain(cluster, cluster->broadcast(cluster->context, bytes, size, root));
}

tc_status cluster_agree(const tc_cluster *cluster, uint64_t checksum, const char *what) {
    int64_t extremes[] = {(int64_t)(checksum >> 1), -(int64_t)(checksum >> 1)};
    TRY(cluster_reduce(cluster, extremes, 2, TC_LEAST_INT64S));
    if (extremes[0] != -extremes[1])
        return FAIL(TC_BAD_DATA, "the ranks do not all have the same %s", what);
    return TC_OK;
}
