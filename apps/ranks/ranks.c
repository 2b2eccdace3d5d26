#include "ranks/ranks.h"

#include <string.h>

#include "common/options.h"
#include "core/threads.h"

static const tc_cluster *cluster;
static bool has_tried_joining, is_settled;

tc_status ranks_run(tc_status (*run)(const char *const *, size_t), const char *const *operands,
                    size_t count) {
    has_tried_joining = true;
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

int ranks_main(const Program *program, int argc, char **argv) {
    const int exit_status = command_main(program, argc, argv);
    const bool is_training = argc > 1 && strcmp(argv[1], "train") == 0;
    if (exit_status && is_training && !has_tried_joining && tc_cluster_join(&cluster) == TC_OK)
        tc_cluster_abort(cluster, exit_status);
    return exit_status;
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
