/* The public face of the search. */
#include "core/memory.h"
#include "device/keepsakes.h"
#include "ops/nearest.h"

enum {
    MOST_FLOATS_A_LAUNCH = 1 << 30 /* kernels count in ints */
};

static tc_status check_search(const tc_search *search) {
    REQUIRE(search && search->data && search->codebook, "a search needs data and a codebook");
    REQUIRE(search->metric == TC_METRIC_EUCLIDEAN || search->metric == TC_METRIC_DOT,
            "there is no metric %d", (int)search->metric);
    TRY(nearest_check_size(search->nodes, search->columns));
    REQUIRE(search->nodes > 1 || !(search->runners_up || search->second_scores),
            "a second best needs two nodes");
    const tc_device *device = search->data->device;
    TRY(nearest_check_buffer(search->data, device, search->rows, search->columns, "data"));
    TRY(nearest_check_buffer(search->codebook, device, search->nodes, search->columns, "codebook"));

    const tc_buffer *const buffers[] = {search->data,   search->codebook,   search->winners,
                                        search->scores, search->runners_up, search->second_scores};
    for (size_t output = 2; output < COUNT_OF(buffers); output++) {
        if (!buffers[output])
            continue;
        TRY(nearest_check_buffer(buffers[output], device, search->rows, 1, "output"));
        for (size_t other = 0; other < output; other++)
            REQUIRE(buffers[other] != buffers[output], "each output needs a buffer of its own");
    }
    return TC_OK;
}

tc_status tc_nearest(const tc_search *search) {
    TRY(check_search(search));
    Sequence sequence = {.device = search->data->device};
    const size_t most_rows = MOST_FLOATS_A_LAUNCH / search->columns;
    for (size_t row = 0; row < search->rows; row += most_rows) {
        const size_t left = search->rows - row;
        const Contest contest = {.rows = (int)(left < most_rows ? left : most_rows),
                                 .nodes = search->nodes,
                                 .columns = search->columns,
                                 .data = {{search->data, row * search->columns}, search->columns},
                                 .codebook = {search->codebook, 0},
                                 .has_missing = search->has_missing};
        nearest_add_search(&sequence, &contest, search->metric,
                           (Ranks){{search->winners, row},
                                   {search->scores, row},
                                   {search->runners_up, row},
                                   {search->second_scores, row}});
    }
    return sequence_run_like_before(&sequence);
}
