#include "ranks/ranks.h"

#include "common/options.h"
#include "core/threads.h"

static const tc_cluster *cluster;
static bool is_settled;

tc_status ranks_run(tc_status (*run)(const char *const *, size_t), const char *const *operands,
                    size_t count) {
    TRY(tc_cluster_join(&cluster));
    if (!cluster)
        return run(operands, count);
    command_name_rank(cluster->rank);
    if (shared_options.threads == 0) {
        const int share = threads_available() / cluster->ranks_here;
        shared_options.threads = share > 1 ? share : 1;
    }
    const tc_status status = run(operands, count);
    if (status == TC_OK || is_settled) {
        tc_cluster_leave(cluster);
        return status == TC_CANCELLED && cluster->rank > 0 ? TC_OK : status;
    }
    command_say("%s", tc_error_message());
    tc_cluster_abort(cluster, command_exit_status(status));
    return status;
}

tc_status ranks_settle(tc_status status) {
    is_settled = status == TC_OK || status == TC_CANCELLED;
    return status;
}

const tc_cluster *ranks_cluster(void) {
    return cluster;
}

bool ranks_is_first(void) {
    return !cluster || cluster->rank == 0;
}

tc_listener ranks_listener(void) {
    return ranks_is_first() ? command_listener() : (tc_listener){0};
}

tc_status ranks_refuse(const char *what) {
    const int launched = tc_cluster_launched();
    if (launched > 1)
        return FAIL(TC_UNAVAILABLE, "%s runs in one process, but %d were launched", what, launched);
    return TC_OK;
}
