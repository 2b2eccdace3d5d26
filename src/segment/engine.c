#include "segment/engine.h"

#include "core/memory.h"

enum {
    SIDE_MARGIN = 32, /* at least BANK_REACH, and keeps a tile's rows aligned */
    CPU_TILE_WIDTH = 256,
    CPU_TILE_HEIGHT = 132,
    GPU_TILE_SIDE = 512,
    SMALLEST_TILE = 32,
    FEWEST_BAND_ROWS = 2,
    CPU_LAUNCHES_A_RUN = 512,
    /* The shares of the device's room, as divisors. Training's samples take most of the rest. */
    STACK_SHARE = 6,
    SHELF_SHARE = 5,
    STAGING_SHARE = 8,
    /* Past this, a processor's file cache serves as well, and is given back when others need it. */
    CPU_MOST_SHELF = 1 << 27,
    MOST_BUFFER = 1 << 30
};

/* A row has a vector's room after it. Planes start an odd number of cache lines apart, and so do
 * rows, so that a pixel's reads do not crowd into a few sets of the cache. */
static Spacing spacing_for(int width, int height) {
    const int line = 16;
    const int pitch = round_up(width + 3 * SIDE_MARGIN, 2 * line) + line;
    return (Spacing){pitch, round_up(pitch * (height + 2 * BANK_REACH), 2 * line) + line};
}

static uint64_t share_of(const Engine *engine, int divisor) {
    const uint64_t largest = engine->device->traits.largest_buffer / sizeof(float);
    const uint64_t share = engine->room / divisor < largest ? engine->room / divisor : largest;
    return share < MOST_BUFFER ? share : MOST_BUFFER;
}

static tc_status make_stack(Engine *engine) {
    const tc_segmenter *segmenter = engine->segmenter;
    segmenter_plan_bank(segmenter, (Spacing){0}, &engine->bank);
    const int ones = engine->bank.planes;
    const int planes = ones + 1 + segmenter->info.recipe.levels * segmenter->heads;
    const bool on_gpu = engine->device->traits.target == ON_GPU;
    int width = on_gpu ? GPU_TILE_SIDE : CPU_TILE_WIDTH;
    int height = on_gpu ? GPU_TILE_SIDE : CPU_TILE_HEIGHT;
    while ((uint64_t)planes * spacing_for(width, height).stride > share_of(engine, STACK_SHARE) &&
           larger(width, height) >= 2 * SMALLEST_TILE)
        *(width > height ? &width : &height) /= 2;

    const Spacing spacing = spacing_for(width, height);
    segmenter_plan_bank(segmenter, spacing, &engine->bank);
    const Planes whole = {store_floats(&engine->store, (size_t)planes * spacing.stride), 0, 0,
                          planes, spacing};
    TRY(engine->store.status);
    engine->stack = planes_part(whole, SIDE_MARGIN, BANK_REACH, width, height);

    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, spacing.stride));
    for (int i = 0; i < spacing.stride; i++)
        values[i] = 1;
    return slice_write(planes_range(whole, ones, 1).slice, values, spacing.stride);
}

static Jobs place_jobs(Store *store, const void *table, int count, size_t job_bytes) {
    return (Jobs){.table = store_copy(store, table, count * job_bytes / sizeof(float)),
                  .count = count};
}

static tc_status place_bank(Engine *engine) {
    const Bank *bank = &engine->bank;
    Store *store = &engine->store;
    engine->taps = store_copy(store, bank->taps, bank->tap_count);
    engine->reads = store_copy(store, (const void *)bank->reads, bank->read_count);
    for (int pass = 0; pass < FILTER_PASSES; pass++) {
        Jobs *jobs = &engine->filters[pass];
        *jobs =
            place_jobs(store, bank->filters[pass], bank->filter_counts[pass], sizeof(FilterJob));
        for (int i = 0; i < jobs->count; i++) {
            jobs->most_columns = larger(jobs->most_columns, bank->filters[pass][i].more_columns);
            jobs->most_rows = larger(jobs->most_rows, bank->filters[pass][i].more_rows);
        }
    }
    engine->gabors = place_jobs(store, bank->gabors, bank->gabor_count, sizeof(GaborJob));
    Jobs *relations = &engine->relations;
    *relations = place_jobs(store, bank->relations, bank->relation_count, sizeof(RelateJob));
    for (int i = 0; i < relations->count; i++)
        relations->most_columns = relations->most_rows =
            larger(relations->most_rows, bank->relations[i].more);
    return store->status;
}

static tc_status place_inputs(Engine *engine, int index) {
    const Classifier *classifier = &engine->segmenter->classifiers[index];
    AUTO_FREE int *offsets = NULL;
    TRY(ALLOCATE(offsets, classifier->net.inputs));
    classifier_inputs(engine->segmenter, classifier, &engine->bank, offsets);
    engine->maps[index] =
        (LdnnMap){.net = classifier->net,
                  .was_dropped = classifier->drops,
                  .offsets = ldnn_place_offsets(&engine->store, offsets, classifier->net.inputs)};
    return engine->store.status;
}

tc_status engine_adopt(Engine *engine, int classifier) {
    return ldnn_map_pack(&engine->store, engine->segmenter->classifiers[classifier].weights,
                         &engine->maps[classifier]);
}

tc_status engine_create(tc_device *device, const tc_segmenter *segmenter, Engine **engine) {
    TRY(ALLOCATE(*engine, 1));
    Engine *made = *engine;
    made->segmenter = segmenter;
    made->device = made->store.device = made->sequence.device = made->depot.store.device = device;
    made->room = device_room(device) / sizeof(float);
    TRY(make_stack(made));
    TRY(place_bank(made));
    for (int i = 0; i < segmenter->info.classifiers; i++)
        TRY(place_inputs(made, i));
    for (int i = 0; i < segmenter->info.fitted; i++)
        TRY(engine_adopt(made, i));
    return TC_OK;
}

void engine_destroy(Engine *engine) {
    if (engine) {
        sequence_clear(&engine->sequence);
        depot_release(&engine->depot);
        store_release(&engine->store);
    }
    memory_free(engine);
}

/* No sweep opens more than this: its inputs at every level, and its output. */
static uint64_t staging_for(const Engine *engine, int width, int rows) {
    const int planes = 2 * engine->segmenter->picture_planes + 4 * engine->segmenter->heads;
    return (uint64_t)planes * larger(width, 1 << TC_MOST_LEVELS) * (rows + 2 * BANK_REACH + 2);
}

tc_status engine_reserve(Engine *engine, uint64_t floats, int widest) {
    sequence_clear(&engine->sequence); /* of what a failure left */
    uint64_t shelf = share_of(engine, SHELF_SHARE);
    if (!engine->device->info.is_gpu && shelf > CPU_MOST_SHELF)
        shelf = CPU_MOST_SHELF;
    engine->band_rows = engine->stack.height / 2 * 2;
    if (floats <= shelf)
        return depot_reserve(&engine->depot, (size_t)floats, 0);

    while (engine->band_rows > FEWEST_BAND_ROWS &&
           staging_for(engine, widest, engine->band_rows) > share_of(engine, STAGING_SHARE))
        engine->band_rows -= 2;
    const uint64_t staging = staging_for(engine, widest, engine->band_rows);
    if (staging > share_of(engine, STAGING_SHARE))
        return FAIL(TC_OUT_OF_MEMORY, "a picture %d pixels wide needs %.0f MB of memory", widest,
                    (double)staging * STAGING_SHARE * sizeof(float) / 1e6 + 1);
    return depot_reserve(&engine->depot, (size_t)shelf, (size_t)staging);
}

tc_status engine_run(Engine *engine) {
    return engine->sequence.count == 0 && engine->sequence.status == TC_OK
               ? TC_OK
               : sequence_run_once(&engine->sequence);
}

/* A processor's threads all meet at the end of each run, which takes a whole time slice if another
 * program has one of their cores. Bands of a file cannot wait, for the next take their place. */
tc_status engine_run_soon(Engine *engine) {
    const bool can_wait = !engine->device->info.is_gpu && engine->depot.spilled == 0 &&
                          engine->sequence.count < CPU_LAUNCHES_A_RUN;
    return can_wait ? engine->sequence.status : engine_run(engine);
}

void engine_add_bank(Engine *engine, Planes tile, float brightest) {
    Sequence *sequence = &engine->sequence;
    const Bank *bank = &engine->bank;
    planes_add_filters(sequence, engine->filters[FIRST_ACROSS], engine->taps, tile, tile);
    planes_add_filters(sequence, engine->filters[FIRST_DOWN], engine->taps, tile, tile);
    planes_add_gabors(sequence, engine->gabors, engine->taps, bank->clips_gabors, tile);
    planes_add_relations(sequence, engine->relations, tile);
    planes_add_filters(sequence, engine->filters[LATER_ACROSS], engine->taps, tile, tile);
    planes_add_filters(sequence, engine->filters[LATER_DOWN], engine->taps, tile, tile);
    for (const BankDescriptor *d = bank->descriptors;
         d < bank->descriptors + bank->descriptor_count; d++)
        planes_add_descriptor(sequence,
                              (Descriptor){.offsets = slice_after(engine->reads, d->first_read),
                                           .count = d->count,
                                           .to = d->to,
                                           .unit = d->is_sift && brightest > 1e-6F ? brightest : 1,
                                           .shortest = d->is_sift ? 1 : 1e-6F},
                              tile);
}
