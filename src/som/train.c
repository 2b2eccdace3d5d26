/* Epochs of the three rules, and their schedule. */
#include <math.h>
#include <string.h>

#include "core/finite.h"
#include "core/hash.h"
#include "core/memory.h"
#include "ops/kohonen.h"
#include "som/trainer.h"

enum {
    ONLINE_ROUNDS = 16 /* visits to each block in an epoch, at least, lest the last prevail */
};

/* ---- The schedule ---- */

static float cooled(const tc_som_design *design, double first, double last, double share) {
    share = fmin(share, 1);
    return (float)(design->cooling == TC_COOLING_EXPONENTIAL ? first * pow(last / first, share)
                                                             : first * (1 - share) + last * share);
}

/* The rate and radius after `epochs`. A rule that changes them only between epochs has its last
 * values throughout its last epoch. */
static void pace_at(const tc_som_design *design, double epochs, float pace[2]) {
    const int held = design->rule != TC_RULE_ONLINE;
    pace[0] = cooled(design, design->first_rate, design->last_rate,
                     epochs / larger(design->epochs - held, 1));
    pace[1] = cooled(design, design->first_radius, design->last_radius,
                     epochs / larger(design->cooling_epochs - held, 1));
}

tc_status trainer_stop(const Trainer *trainer) {
    const tc_som_info *info = &trainer->som->info;
    return FAIL(TC_CANCELLED, "training was stopped after %d of %d epochs", info->epochs_done,
                info->design.epochs);
}

tc_status trainer_report(const Trainer *trainer, double share_of_epoch) {
    const tc_som_info *info = &trainer->som->info;
    const double done = (info->epochs_done + share_of_epoch) / info->design.epochs;
    if (trainer->watcher.progress && !trainer->watcher.progress(trainer->watcher.context, done))
        return trainer_stop(trainer);
    return TC_OK;
}

static Lattice lattice_for(const Trainer *trainer) {
    const tc_som_design *design = &trainer->som->info.design;
    return lattice_of(design->lattice, design->neighbourhood);
}

/* ---- The batch rule and the ring ---- */

void trainer_record_batch(Trainer *trainer) {
    const Lattice lattice = lattice_for(trainer);
    Feed *feed = &trainer->feed;
    const Contest any = feed_contest(feed, feed->blocks);
    const Slice winners = store_floats(&feed->store, feed->block_rows);
    trainer->pace = store_floats(&feed->store, 2);
    trainer->totals = store_floats(&feed->store, totals_floats(&any));
    for (Block *block = feed->blocks; block < feed->blocks + feed->block_count; block++) {
        const Contest contest = feed_contest(feed, block);
        nearest_add_search(&block->sequence, &contest, TC_METRIC_EUCLIDEAN,
                           (Ranks){.winners = winners});
        kmeans_add_totals(&block->sequence, &contest, winners, trainer->totals,
                          block > feed->blocks);
    }
    kohonen_add_batch_update(&trainer->update, &any, lattice, (Band){0, lattice.height},
                             trainer->totals, slice_after(trainer->pace, 1));
}

static void record_ring(Trainer *trainer) {
    Feed *feed = &trainer->feed;
    const Contest contest = feed_contest(feed, feed->blocks);
    const Slice winners = store_floats(&feed->store, contest.rows);
    trainer->pace = store_floats(&feed->store, 2);
    nearest_add_search(&feed->blocks->sequence, &contest, TC_METRIC_DOT,
                       (Ranks){.winners = winners});
    kohonen_add_ring_update(&trainer->update, &contest, winners, trainer->pace);
}

tc_status trainer_set_pace(Trainer *trainer) {
    float pace[2];
    pace_at(&trainer->som->info.design, trainer->som->info.epochs_done, pace);
    return slice_write(trainer->pace, pace, 2);
}

/* Every block meets the same codebook, which is then updated once. */
static tc_status run_frozen_epoch(Trainer *trainer) {
    Feed *feed = &trainer->feed;
    TRY(trainer_set_pace(trainer));
    for (size_t i = 0; i < feed->block_count; i++) {
        TRY(trainer_report(trainer, (double)i / (double)feed->block_count));
        TRY(feed_fetch(feed, &feed->blocks[i]));
        TRY(sequence_run(&feed->blocks[i].sequence));
    }
    return sequence_run(&trainer->update);
}

/* ---- The online rule ---- */

static void record_online(Trainer *trainer, Lattice lattice) {
    Feed *feed = &trainer->feed;
    trainer->rounds = larger(divide_up(feed->block_rows, ONLINE_STEPS),
                             feed->block_count > 1 ? ONLINE_ROUNDS : 1);
    trainer->pace = store_floats(&feed->store, 2 * (size_t)ONLINE_STEPS);
    trainer->order = store_floats(&feed->store, ONLINE_STEPS);
    const Slice bounds =
        store_copy(&feed->store, trainer->som->bounds, 2 * (size_t)feed->rows->columns);
    for (Block *block = feed->blocks; block < feed->blocks + feed->block_count; block++) {
        const Contest contest = feed_contest(feed, block);
        const OnlineSteps steps = {divide_up(block->rows, trainer->rounds), trainer->order,
                                   trainer->pace, bounds};
        kohonen_add_online(&block->sequence, &contest, lattice, &steps);
    }
}

/* About as many rows as there are, drawn at random. The draws depend only on the seed and epoch. */
static tc_status run_online_epoch(Trainer *trainer) {
    Feed *feed = &trainer->feed;
    const tc_som_info *info = &trainer->som->info;
    Random random;
    random_seed(&random, hash_mix(info->design.seed) + info->epochs_done);
    AUTO_FREE int *order = NULL;
    AUTO_FREE float *pace = NULL;
    TRY(ALLOCATE(order, ONLINE_STEPS));
    TRY(ALLOCATE(pace, 2 * (size_t)ONLINE_STEPS));
    double share = 0;
    for (size_t visit = 0; visit < trainer->rounds * feed->block_count; visit++) {
        Block *block = &feed->blocks[visit % feed->block_count];
        const size_t steps = divide_up(block->rows, trainer->rounds);
        TRY(trainer_report(trainer, share));
        for (size_t step = 0; step < steps; step++) {
            order[step] = (int)random_below(&random, block->rows);
            pace_at(&info->design, info->epochs_done + share, pace + 2 * step);
            share += block->rows / ((double)feed->rows->count * trainer->rounds * (double)steps);
        }
        TRY(slice_write(trainer->order, order, steps));
        TRY(slice_write(trainer->pace, pace, 2 * steps));
        TRY(feed_fetch(feed, block));
        TRY(sequence_run(&block->sequence));
    }
    return TC_OK;
}

/* ---- Epochs ---- */

/* Whether the nodes moved by less than the tolerance, against their distances from their mean. */
static bool has_converged(const tc_som *som, const float *after) {
    const tc_som_info *info = &som->info;
    if (info->design.tolerance == 0 || info->epochs_done < info->design.cooling_epochs)
        return false;
    const size_t columns = info->columns;
    double spread = 0;
    for (size_t column = 0; column < columns; column++) {
        double mean = 0;
        for (size_t i = column; i < som_weights(som); i += columns)
            mean += (double)after[i] / info->nodes;
        for (size_t i = column; i < som_weights(som); i += columns)
            spread += (after[i] - mean) * (after[i] - mean);
    }
    const double moved = squared_distance(som->codebook, after, (int)som_weights(som));
    return sqrt(moved) <= info->design.tolerance * sqrt(spread);
}

tc_status trainer_finish_epoch(Trainer *trainer) {
    tc_som *som = trainer->som;
    TRY(slice_read(trainer->feed.codebook, trainer->fetched, som_weights(som)));
    if (!all_finite(trainer->fetched, som_weights(som)))
        return FAIL(TC_DIVERGED, "a weight was not finite after epoch %d",
                    som->info.epochs_done + 1);
    const bool is_last = som->info.epochs_done + 1 == som->info.design.epochs;
    som->info.is_trained = is_last || has_converged(som, trainer->fetched);
    som->info.epochs_done++;
    memcpy(som->codebook, trainer->fetched, som_weights(som) * sizeof(float));
    return TC_OK;
}

tc_status trainer_open(Trainer *trainer, tc_som *som, tc_device *device, const tc_rows *rows,
                       const tc_som_watcher *watcher) {
    *trainer = (Trainer){.som = som, .update = {.device = device}};
    if (watcher)
        trainer->watcher = *watcher;
    TRY(feed_open(&trainer->feed, som, device, rows, true));
    return ALLOCATE(trainer->fetched, som_weights(som));
}

void trainer_close(Trainer *trainer) {
    sequence_clear(&trainer->update);
    feed_close(&trainer->feed);
    memory_free(trainer->fetched);
}

static tc_status train(Trainer *trainer) {
    const tc_som *som = trainer->som;
    const tc_som_design *design = &som->info.design;
    if (design->rule == TC_RULE_BATCH)
        trainer_record_batch(trainer);
    else if (design->rule == TC_RULE_ONLINE)
        record_online(trainer, lattice_for(trainer));
    else
        record_ring(trainer);
    TRY(trainer->feed.store.status);
    while (!som->info.is_trained) {
        TRY(design->rule == TC_RULE_ONLINE ? run_online_epoch(trainer) : run_frozen_epoch(trainer));
        TRY(trainer_finish_epoch(trainer));
    }
    return TC_OK;
}

tc_status tc_som_train(tc_som *som, tc_device *device, const tc_rows *rows,
                       const tc_som_watcher *watcher) {
    __attribute__((cleanup(trainer_close))) Trainer trainer = {0};
    TRY(trainer_open(&trainer, som, device, rows, watcher));
    return train(&trainer);
}
