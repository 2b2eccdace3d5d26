/* Rows to their nodes, and how well they fit. */
#include <math.h>

#include "core/memory.h"
#include "som/feed.h"

typedef struct Mapper {
    Feed feed;
    Ranks ranks;
    int *winners, *runners_up; /* of a block */
} Mapper;

/* To the ring, a row of zeros is like every node. */
static bool has_cells(const tc_som *som, const float *row) {
    for (int column = 0; column < som->info.columns; column++)
        if (som_is_ring(som) ? row[column] != 0 : !isnan(row[column]))
            return true;
    return false;
}

static tc_status search_block(Mapper *mapper, Block *block) {
    Feed *feed = &mapper->feed;
    TRY(feed_fetch(feed, block));
    const Contest contest = feed_contest(feed, block);
    nearest_add_search(&block->sequence, &contest,
                       som_is_ring(feed->som) ? TC_METRIC_DOT : TC_METRIC_EUCLIDEAN, mapper->ranks);
    TRY(sequence_run_once(&block->sequence));
    TRY(slice_read(mapper->ranks.winners, mapper->winners, block->rows));
    if (mapper->ranks.runners_up.buffer)
        TRY(slice_read(mapper->ranks.runners_up, mapper->runners_up, block->rows));
    return TC_OK;
}

static tc_status map_rows(Mapper *mapper, int *nodes, float *distances, tc_som_errors *errors) {
    Feed *feed = &mapper->feed;
    const tc_som *som = feed->som;
    const size_t columns = som->info.columns;
    TRY(ALLOCATE(mapper->winners, feed->block_rows));
    TRY(ALLOCATE(mapper->runners_up, feed->block_rows));
    mapper->ranks.winners = store_floats(&feed->store, feed->block_rows);
    mapper->ranks.runners_up = store_floats(&feed->store, errors ? feed->block_rows : 0);
    TRY(feed->store.status);
    tc_som_errors sums = {0};
    for (Block *block = feed->blocks; block < feed->blocks + feed->block_count; block++) {
        TRY(search_block(mapper, block));
        for (int i = 0; i < block->rows; i++) {
            const float *row = feed->scaled + i * columns;
            const int node = has_cells(som, row) ? mapper->winners[i] : -1;
            double distance = NAN;
            if (node >= 0 && (distances || errors))
                distance =
                    sqrt(squared_distance(row, som->codebook + node * columns, (int)columns));
            if (nodes)
                nodes[block->first + i] = node;
            if (distances)
                distances[block->first + i] = (float)distance;
            if (node < 0 || !errors)
                continue;
            sums.count++;
            sums.quantization += distance;
            sums.topographic += !nodes_touch(som->info.design.lattice, node, mapper->runners_up[i]);
        }
    }
    if (errors)
        *errors = (tc_som_errors){sums.count, sums.quantization / (double)sums.count,
                                  sums.topographic / (double)sums.count};
    return TC_OK;
}

tc_status tc_som_map(const tc_som *som, tc_device *device, const tc_rows *rows, int *nodes,
                     float *distances, tc_som_errors *errors) {
    Mapper mapper = {0};
    tc_status status = feed_open(&mapper.feed, som, device, rows, false);
    if (status == TC_OK)
        status = map_rows(&mapper, nodes, distances, errors);
    feed_close(&mapper.feed);
    memory_free(mapper.winners);
    memory_free(mapper.runners_up);
    return status;
}
