/* The batch rule across a cluster, with the rows or the nodes divided among the ranks. */
#include <string.h>

#include "cluster/cluster.h"
#include "core/hash.h"
#include "core/memory.h"
#include "ops/kohonen.h"
#include "som/trainer.h"

typedef struct Team {
    Trainer trainer;
    const tc_cluster *cluster;
    bool wants_to_stop;

    /* By rows. */
    const tc_rows *all;
    tc_rows shard;
    size_t first_row;
    float *totals; /* and then the votes to stop */

    /* By nodes. */
    Slice winners, scores;
    int64_t *bids; /* for each row of a block, and then a vote to stop */
    int *words;    /* twice that many rows */
} Team;

/* Where a rank's share of `count` things starts. */
static size_t share_start(const Team *team, size_t count, int rank) {
    return (size_t)((uint64_t)count * rank / team->cluster->size);
}

/* One rank cannot stop alone, so its wish rides on the next reduction. */
static tc_status start_block(Team *team, size_t index) {
    Feed *feed = &team->trainer.feed;
    if (trainer_report(&team->trainer, (double)index / (double)feed->block_count) != TC_OK)
        team->wants_to_stop = true;
    return feed_fetch(feed, &feed->blocks[index]);
}

/* ---- By rows: each rank totals its own, and the totals are added in one message ---- */

static tc_status read_shard(void *context, size_t first, size_t count, float *values) {
    const Team *team = context;
    return team->all->read(team->all->context, team->first_row + first, count, values);
}

static void cut_shard(Team *team) {
    const tc_rows *all = team->all;
    team->first_row = share_start(team, all->count, team->cluster->rank);
    team->shard = (tc_rows){
        share_start(team, all->count, team->cluster->rank + 1) - team->first_row, all->columns,
        all->values ? all->values + team->first_row * all->columns : NULL, read_shard, team};
}

static tc_status record_by_rows(Team *team) {
    Feed *feed = &team->trainer.feed;
    int64_t none_missing = !feed->has_missing; /* missing cells widen everybody's totals */
    TRY(cluster_reduce(team->cluster, &none_missing, 1, TC_LEAST_INT64S));
    feed->has_missing = !none_missing;
    trainer_record_batch(&team->trainer);
    const Contest any = feed_contest(feed, feed->blocks);
    return ALLOCATE(team->totals, totals_floats(&any) + 1);
}

static tc_status run_by_rows(Team *team) {
    Trainer *trainer = &team->trainer;
    Feed *feed = &trainer->feed;
    for (size_t i = 0; i < feed->block_count; i++) {
        TRY(start_block(team, i));
        TRY(sequence_run(&feed->blocks[i].sequence));
    }
    const Contest any = feed_contest(feed, feed->blocks);
    const size_t floats = totals_floats(&any);
    TRY(slice_read(trainer->totals, team->totals, floats));
    team->totals[floats] = team->wants_to_stop;
    TRY(cluster_reduce(team->cluster, team->totals, floats + 1, TC_SUM_FLOATS));
    if (team->totals[floats] > 0)
        return trainer_stop(&team->trainer);
    TRY(slice_write(trainer->totals, team->totals, floats));
    return sequence_run(&trainer->update);
}

/* ---- By nodes: each rank searches and updates a band of the lattice ---- */

static Band band_of(const Team *team, int rank) {
    const int height = team->trainer.som->info.design.lattice.height;
    const int top = (int)share_start(team, height, rank);
    return (Band){top, (int)share_start(team, height, rank + 1) - top};
}

static int nodes_in(const Team *team, int lattice_rows) {
    return lattice_rows * team->trainer.som->info.design.lattice.width;
}

static Contest band_contest(const Team *team, const Block *block) {
    const Band band = band_of(team, team->cluster->rank);
    Contest contest = feed_contest(&team->trainer.feed, block);
    contest.nodes = nodes_in(team, band.rows);
    contest.codebook =
        slice_after(contest.codebook, (size_t)nodes_in(team, band.top) * contest.columns);
    return contest;
}

static tc_status record_by_nodes(Team *team) {
    Trainer *trainer = &team->trainer;
    Feed *feed = &trainer->feed;
    const tc_som_design *design = &trainer->som->info.design;
    const uint64_t blocks = feed->block_rows;
    TRY(cluster_agree(team->cluster, blocks, "memory for a block of rows"));
    const Contest any = feed_contest(feed, feed->blocks);
    trainer->pace = store_floats(&feed->store, 2);
    trainer->totals = store_floats(&feed->store, totals_floats(&any));
    team->winners = store_floats(&feed->store, feed->block_rows);
    team->scores = store_floats(&feed->store, feed->block_rows);
    for (Block *block = feed->blocks; block < feed->blocks + feed->block_count; block++) {
        const Contest own = band_contest(team, block);
        nearest_add_search(&block->sequence, &own, TC_METRIC_EUCLIDEAN,
                           (Ranks){.winners = team->winners, .scores = team->scores});
    }
    const Contest own = band_contest(team, feed->blocks);
    kohonen_add_batch_update(
        &trainer->update, &own, lattice_of(design->lattice, design->neighbourhood),
        band_of(team, team->cluster->rank), trainer->totals, slice_after(trainer->pace, 1));
    TRY(ALLOCATE(team->words, (size_t)2 * feed->block_rows));
    return ALLOCATE(team->bids, (size_t)feed->block_rows + 1);
}

/* The winner rides below its distance, whose bits order as the distances do. So the least bid is
 * the nearest node, and of equals the first. */
static tc_status find_winners(Team *team, Block *block) {
    const size_t rows = block->rows;
    int *winners = team->words;
    int *distances = team->words + rows;
    TRY(sequence_run(&block->sequence));
    TRY(slice_read(team->winners, winners, rows));
    TRY(slice_read(team->scores, distances, rows));
    const int first = nodes_in(team, band_of(team, team->cluster->rank).top);
    for (size_t row = 0; row < rows; row++)
        team->bids[row] = (int64_t)(distances[row] & INT32_MAX) << 32 | (first + winners[row]);
    team->bids[rows] = !team->wants_to_stop;
    TRY(cluster_reduce(team->cluster, team->bids, rows + 1, TC_LEAST_INT64S));
    if (!team->bids[rows])
        return trainer_stop(&team->trainer);
    for (size_t row = 0; row < rows; row++)
        winners[row] = (int)(team->bids[row] & INT32_MAX);
    return slice_write(team->winners, winners, rows);
}

static tc_status share_bands(Team *team) {
    Trainer *trainer = &team->trainer;
    const size_t columns = trainer->som->info.columns;
    TRY(slice_read(trainer->feed.codebook, trainer->fetched, som_weights(trainer->som)));
    for (int rank = 0; rank < team->cluster->size; rank++) {
        const Band band = band_of(team, rank);
        TRY(cluster_broadcast(team->cluster, trainer->fetched + nodes_in(team, band.top) * columns,
                              nodes_in(team, band.rows) * columns * sizeof(float), rank));
    }
    return slice_write(trainer->feed.codebook, trainer->fetched, som_weights(trainer->som));
}

static tc_status run_by_nodes(Team *team) {
    Trainer *trainer = &team->trainer;
    Feed *feed = &trainer->feed;
    for (size_t i = 0; i < feed->block_count; i++) {
        TRY(start_block(team, i));
        TRY(find_winners(team, &feed->blocks[i]));
        const Contest whole = feed_contest(feed, &feed->blocks[i]);
        Sequence sequence = {.device = feed->store.device};
        kmeans_add_totals(&sequence, &whole, team->winners, trainer->totals, i > 0);
        TRY(sequence_run_once(&sequence));
    }
    TRY(sequence_run(&trainer->update));
    return share_bands(team);
}

/* ---- Training ---- */

static tc_status check_job(const Team *team, const tc_som *som, tc_division division) {
    const tc_som_design *design = &som->info.design;
    const int ranks = team->cluster->size;
    REQUIRE(design->rule == TC_RULE_BATCH, "only the batch rule can be shared among ranks");
    TRY(rows_check(team->all));
    const bool is_by_rows = division == TC_DIVIDE_ROWS;
    if ((size_t)ranks > (is_by_rows ? team->all->count : (size_t)design->lattice.height))
        return FAIL(TC_BAD_DATA, "there are more ranks than rows in the %s",
                    is_by_rows ? "data" : "lattice");
    const double settings[] = {division,
                               som->info.epochs_done,
                               design->epochs,
                               design->cooling_epochs,
                               design->tolerance,
                               design->first_radius,
                               design->last_radius,
                               design->neighbourhood,
                               design->lattice.width};
    return cluster_agree(team->cluster, hash_bytes(som->fingerprint, settings, sizeof settings),
                         "rows, design and start");
}

static tc_status train(Team *team, tc_som *som, tc_device *device, tc_division division,
                       const tc_som_watcher *watcher) {
    const bool is_by_rows = division == TC_DIVIDE_ROWS;
    TRY(check_job(team, som, division));
    cut_shard(team);
    Trainer *trainer = &team->trainer;
    TRY(trainer_open(trainer, som, device, is_by_rows ? &team->shard : team->all, watcher));
    TRY(is_by_rows ? record_by_rows(team) : record_by_nodes(team));
    TRY(trainer->feed.store.status);
    while (!som->info.is_trained) {
        TRY(trainer_set_pace(trainer));
        TRY(is_by_rows ? run_by_rows(team) : run_by_nodes(team));
        TRY(trainer_finish_epoch(trainer));
        /* Devices of different kinds round differently, and might not converge together. */
        if (som->info.design.tolerance > 0)
            TRY(cluster_broadcast(team->cluster, &som->info.is_trained, sizeof(bool), 0));
    }
    return TC_OK;
}

tc_status tc_som_train_across(tc_som *som, tc_device *device, const tc_rows *rows,
                              const tc_cluster *cluster, tc_division division,
                              const tc_som_watcher *watcher) {
    if (cluster_size(cluster) == 1)
        return tc_som_train(som, device, rows, watcher);
    REQUIRE(som && device, "a map and a device are needed");
    Team team = {.cluster = cluster, .all = rows};
    const tc_status status = train(&team, som, device, division, watcher);
    trainer_close(&team.trainer);
    memory_free(team.totals);
    memory_free(team.bids);
    memory_free(team.words);
    return status;
}
