#include "som/feed.h"

#include <limits.h>
#include <math.h>

#include "core/memory.h"
#include "core/random.h"
#include "device/keepsakes.h"

enum {
    BLOCK_FLOATS = 1 << 22,
    MOST_BLOCK_ROWS = 1 << 18,
    FEWEST_BLOCK_ROWS = 64,
    /* A processor gains little from a second copy of a large table that is in memory already. */
    MOST_FLOATS_COPIED = 1 << 24
};

/* A bound on what a job holds besides the blocks that stay: the codebook, totals with a count a
 * cell, a block's cells and ranks, and workspaces, whose sizes double up to the largest needed. */
static uint64_t bytes_needed(const tc_som *som, uint64_t block_rows) {
    const uint64_t columns = som->info.columns;
    const uint64_t weights = (som->info.nodes + 32) * (columns + 2);
    const uint64_t tallies = 2 * (weights + block_rows * columns);
    const uint64_t parts = (uint64_t)fmin((double)block_rows * som->info.nodes / 16, 1 << 19);
    const uint64_t steps = som->info.design.rule == TC_RULE_ONLINE ? 3 * ONLINE_STEPS : 0;
    const uint64_t workspaces =
        4 * ((som_is_ring(som) ? 0 : tallies) + parts + 4 * block_rows) + (1 << 14);
    return sizeof(float) * (3 * weights + block_rows * (columns + 2) + steps + workspaces);
}

/* Workspaces that an earlier job left serve this one too. */
static uint64_t room_of(const tc_device *device) {
    return device_room(device) + keepsakes_workspace_bytes(device);
}

static tc_status choose_block_rows(Feed *feed, bool must_be_whole) {
    const tc_device *device = feed->store.device;
    const uint64_t columns = feed->rows->columns;
    uint64_t rows = feed->rows->count;
    if (must_be_whole && rows * columns > INT_MAX / 2)
        return FAIL(TC_TOO_LARGE, "the ring takes at most %d values; a batch map takes any number",
                    INT_MAX / 2);
    if (!must_be_whole) {
        const uint64_t usual = smaller(MOST_BLOCK_ROWS, BLOCK_FLOATS / (int)columns);
        rows = rows < usual ? rows : usual;
    }
    while (bytes_needed(feed->som, rows) > room_of(device) ||
           rows * columns * sizeof(float) > device_room_for_buffer(device)) {
        if (must_be_whole || rows <= FEWEST_BLOCK_ROWS)
            return FAIL(TC_OUT_OF_MEMORY, "the job needs %.2f MiB on %s, which has room for %.2f",
                        (double)bytes_needed(feed->som, rows) / (1 << 20), device->info.id,
                        (double)room_of(device) / (1 << 20));
        rows = (rows + 1) / 2;
    }
    feed->block_rows = (int)rows;
    feed->block_count = (size_t)((feed->rows->count + rows - 1) / rows);
    return TC_OK;
}

static tc_status read_block(Feed *feed, const Block *block) {
    const float *values;
    TRY(rows_get(feed->rows, block->first, block->rows, feed->scaled, &values));
    return som_scale(feed->som, values, block->first, block->rows, feed->scaled,
                     &feed->has_missing);
}

/* The ring's last patterns count most, and files come sorted by class. */
static void shuffle_block(const Feed *feed, const Block *block) {
    const size_t columns = feed->rows->columns;
    Random random;
    random_seed(&random, feed->som->info.design.seed);
    for (int row = block->rows - 1; row > 0; row--) {
        float *own = feed->scaled + row * columns;
        float *other = feed->scaled + random_below(&random, row + 1) * columns;
        for (size_t column = 0; column < columns; column++) {
            const float held = own[column];
            own[column] = other[column];
            other[column] = held;
        }
    }
}

static tc_status write_block(const Feed *feed, const Block *block) {
    return slice_write(block->slice, feed->scaled, (size_t)block->rows * feed->rows->columns);
}

static size_t count_staying(const Feed *feed) {
    const tc_device *device = feed->store.device;
    const uint64_t block_floats = (uint64_t)feed->block_rows * feed->rows->columns;
    /* A quarter is left to others: a device reports all its memory, not what is free. */
    uint64_t floats =
        (room_of(device) - bytes_needed(feed->som, feed->block_rows)) / sizeof(float) / 4 * 3;
    if (feed->rows->values && !device->info.is_gpu && floats > MOST_FLOATS_COPIED)
        floats = MOST_FLOATS_COPIED;
    const uint64_t blocks = floats / block_floats;
    /* The last needs no buffer for taking turns, so it can have that one's room. */
    return blocks + 1 >= feed->block_count ? feed->block_count : (size_t)blocks;
}

tc_status feed_open(Feed *feed, const tc_som *som, tc_device *device, const tc_rows *rows,
                    bool is_for_training) {
    *feed = (Feed){.som = som, .rows = rows, .store = {.device = device}};
    REQUIRE(som && device, "a map and a device are needed");
    TRY(rows_check(rows));
    REQUIRE(rows->columns == som->info.columns, "the map has %d columns, but the rows have %d",
            som->info.columns, rows->columns);
    TRY(choose_block_rows(feed, is_for_training && som_is_ring(som)));
    const size_t block_floats = (size_t)feed->block_rows * rows->columns;
    const size_t staying = is_for_training ? count_staying(feed) : 0;
    TRY(ALLOCATE(feed->scaled, block_floats));
    TRY(ALLOCATE(feed->blocks, feed->block_count));
    feed->codebook = store_copy(&feed->store, som->codebook, som_weights(som));
    const Slice shared = store_floats(&feed->store, staying < feed->block_count ? block_floats : 0);

    for (size_t i = 0; i < feed->block_count; i++) {
        Block *block = &feed->blocks[i];
        const size_t left = rows->count - i * feed->block_rows;
        *block = (Block){.first = i * feed->block_rows,
                         .rows = left < (size_t)feed->block_rows ? (int)left : feed->block_rows,
                         .slice = shared,
                         .stays = i < staying,
                         .sequence = {.device = device}};
        if (is_for_training)
            TRY(read_block(feed, block));
        if (is_for_training && som_is_ring(som))
            shuffle_block(feed, block);
        if (block->stays)
            block->slice =
                store_copy(&feed->store, feed->scaled, (size_t)block->rows * rows->columns);
        TRY(feed->store.status);
    }
    return TC_OK;
}

void feed_close(Feed *feed) {
    for (size_t i = 0; feed->blocks && i < feed->block_count; i++)
        sequence_clear(&feed->blocks[i].sequence);
    store_release(&feed->store);
    memory_free(feed->blocks);
    memory_free(feed->scaled);
}

tc_status feed_fetch(Feed *feed, const Block *block) {
    if (block->stays)
        return TC_OK;
    TRY(read_block(feed, block));
    return write_block(feed, block);
}

Contest feed_contest(const Feed *feed, const Block *block) {
    return (Contest){.rows = block->rows,
                     .nodes = feed->som->info.nodes,
                     .columns = feed->rows->columns,
                     .data = {block->slice, feed->rows->columns},
                     .codebook = feed->codebook,
                     .has_missing = feed->has_missing};
}
