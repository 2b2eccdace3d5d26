/* The SIMD backend: buffers are host memory, and a sequence is one OpenMP region. */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/threads.h"
#include "device/backend.h"
#include "device/grid.h"
#include "simd/levels.h"
#include "simd/sharing.h"

enum {
    CACHE_LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SCRATCH_FLOATS = 256 << 10,
    SCRATCH_GUARD_FLOATS = 1024
};

typedef struct Processor {
    int level;
    float *scratch; /* a share for each thread, as large as any recording has needed */
    size_t share;
    Tally *tallies;
    bool watches_scratch;
    const Launch *_Atomic overrun; /* one that wrote past its scratch, in this replay */
} Processor;

typedef struct Recording {
    const Launch *launches;
    int count;
} Recording;

/* The place in the table of the nth level that this processor has, or -1. */
static int supported_level(int nth) {
    for (int level = 0; level < SIMD_LEVEL_COUNT; level++)
        if (SIMD_LEVEL_TABLE[level].is_supported() && nth-- == 0)
            return level;
    return -1;
}

static tc_status simd_list(int threads, tc_listener listener, tc_device_info *devices, int most,
                           int *count) {
    (void)listener;
    for (*count = 0; *count < most && supported_level(*count) >= 0; ++*count) {
        const SimdLevel *level = &SIMD_LEVEL_TABLE[supported_level(*count)];
        tc_device_info *info = &devices[*count];
        *info = (tc_device_info){.backend = "simd", .threads = threads};
        snprintf(info->id, sizeof info->id, "simd:%s", level->name);
        snprintf(info->name, sizeof info->name, "processor, %d lanes", level->lanes);
    }
    if (*count == 0)
        return FAIL(TC_UNAVAILABLE, "this processor has none of the SIMD levels that Tercet was "
                                    "built for; build it with TERCET_SIMD_LEVELS=all");
    return TC_OK;
}

static tc_status simd_open(tc_device *device, int index) {
    Processor *processor;
    TRY(ALLOCATE(processor, 1));
    device->state = processor;
    processor->level = supported_level(index);
    processor->watches_scratch = device->trial.poisons;
    processor->tallies = memory_aligned(sizeof(Tally), (device->info.threads + 1) * sizeof(Tally));
    if (!processor->tallies)
        return TC_OUT_OF_MEMORY;
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    device->traits = (Traits){.target = SIMD_LEVEL_TABLE[processor->level].target,
                              .lanes = SIMD_LEVEL_TABLE[processor->level].lanes,
                              .bunch = 1,
                              .bytes = SIMD_LEVEL_TABLE[processor->level].bytes,
                              .most_gangs = 1,
                              .units = device->info.threads,
                              .scratch_floats = SCRATCH_FLOATS,
                              .largest_buffer = memory,
                              .memory = memory};
    return TC_OK;
}

static void simd_close(tc_device *device) {
    Processor *processor = device->state;
    memory_free(processor->scratch);
    memory_free(processor->tallies);
    memory_free(processor);
}

static tc_status simd_allocate(tc_device *device, size_t bytes, void **memory) {
    (void)device;
    const bool is_large = bytes >= 2 * (size_t)HUGE_PAGE;
    *memory = memory_aligned(is_large ? HUGE_PAGE : CACHE_LINE, bytes);
    if (*memory && is_large)
        madvise(*memory, bytes, MADV_HUGEPAGE);
    return *memory ? TC_OK : TC_OUT_OF_MEMORY;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the table's signature
static tc_status simd_borrow_memory(tc_device *device, void *memory, size_t *bytes) {
    (void)device, (void)bytes;
    return backend_check_alignment(memory, CACHE_LINE);
}

static void simd_release(tc_device *device, void *memory) {
    (void)device;
    memory_free(memory);
}

static void fill_words(uint32_t *to, size_t count, uint32_t word) {
    for (size_t i = 0; i < count; i++)
        to[i] = word;
}

static tc_status simd_fill(tc_device *device, void *memory, size_t offset, size_t words,
                           uint32_t word) {
    (void)device;
    fill_words((uint32_t *)memory + offset / sizeof word, words, word);
    return TC_OK;
}

static tc_status simd_write(tc_device *device, void *memory, size_t offset, const void *from,
                            size_t bytes) {
    (void)device;
    memcpy((char *)memory + offset, from, bytes);
    return TC_OK;
}

static tc_status simd_read(tc_device *device, void *memory, size_t offset, void *to, size_t bytes) {
    (void)device;
    memcpy(to, (const char *)memory + offset, bytes);
    return TC_OK;
}

static tc_status reserve_scratch(Processor *processor, int threads, int floats) {
    if (processor->watches_scratch) /* so that a long overrun is reported, and harms nothing */
        floats = SCRATCH_FLOATS + SCRATCH_GUARD_FLOATS;
    const size_t share = round_up(floats, PAGE / sizeof(float));
    if (share <= processor->share)
        return TC_OK;
    float *scratch = memory_aligned(PAGE, threads * share * sizeof *scratch);
    if (!scratch)
        return TC_OUT_OF_MEMORY;
    memory_free(processor->scratch);
    processor->scratch = scratch;
    processor->share = share;
    return TC_OK;
}

static tc_status simd_record(tc_device *device, const Launch *launches, int count, void **handle) {
    for (int i = 0; i < count; i++)
        TRY(reserve_scratch(device->state, device->info.threads,
                            larger(launches[i].grid.scratch_floats, 1)));
    Recording *recording;
    TRY(ALLOCATE(recording, 1));
    *recording = (Recording){launches, count};
    *handle = recording;
    return TC_OK;
}

/* Each group finds poison in its scratch. Tells whether the band after it stayed whole. */
static bool run_watched(SimdEntry entry, const SimdCall *call, int floats, int first, int end) {
    uint32_t *scratch = (uint32_t *)call->scratch;
    uint32_t *band = scratch + floats;
    fill_words(band, SCRATCH_GUARD_FLOATS, TRIAL_POISON);
    for (int group = first; group < end; group++) {
        fill_words(scratch, floats, TRIAL_POISON);
        entry(call, group);
    }
    for (int i = 0; i < SCRATCH_GUARD_FLOATS; i++)
        if (band[i] != TRIAL_POISON)
            return false;
    return true;
}

static void run_groups(Processor *processor, const Launch *launch, int thread, int first, int end) {
    const Kernel *kernel = launch->kernel;
    void *buffers[KERNEL_MOST_BUFFERS];
    for (int i = 0; i < kernel->buffer_count; i++) {
        const Slice slice = launch->slices[i];
        buffers[i] = slice.buffer ? (char *)slice.buffer->memory + slice_bytes(slice) : NULL;
    }
    const SimdCall call = {buffers, launch->args, processor->scratch + thread * processor->share,
                           launch->grid.groups};
    const SimdEntry entry =
        kernel->simd_entries[processor->level][launch->grid.variant - kernel->variants];
    if (!processor->watches_scratch)
        for (int group = first; group < end; group++)
            entry(&call, group);
    else if (!run_watched(entry, &call, launch->grid.scratch_floats, first, end))
        processor->overrun = launch;
}

static void take_part(Processor *processor, const Recording *recording, Sharing sharing,
                      int thread) {
    uint64_t total = 0;
    for (int i = 0; i < recording->count; i++) {
        const Launch *launch = &recording->launches[i];
        const int groups = launch->grid.groups;
        int done = 0;
        /* A lone group is left to the first thread, whose cache has its data. */
        const int owners = groups > 1 ? sharing.threads : 1;
        for (int other = 0; other < owners; other++)
            for (int first, end;
                 sharing_take(sharing, (thread + other) % sharing.threads, i, groups, &first, &end);
                 done += end - first)
                run_groups(processor, launch, thread, first, end);
        total += groups;
        sharing_finish(sharing, done, total);
    }
}

static void run_recording(const tc_device *device, const Recording *recording) {
    Processor *processor = device->state;
    int threads = 1;
    for (int i = 0; i < recording->count; i++)
        threads =
            smaller(larger(threads, recording->launches[i].grid.groups), device->info.threads);

    if (threads == 1) { /* a region allocates, even for one thread */
        for (int i = 0; i < recording->count; i++)
            run_groups(processor, &recording->launches[i], 0, 0,
                       recording->launches[i].grid.groups);
        return;
    }
    const Sharing sharing = sharing_start(processor->tallies, device->info.threads);
    threads_prepare();
#pragma omp parallel num_threads(sharing.threads)
    take_part(processor, recording, sharing, omp_get_thread_num());
}

static tc_status simd_replay(tc_device *device, void *handle) {
    Processor *processor = device->state;
    run_recording(device, handle);
    const Launch *overrun = processor->overrun;
    if (!overrun)
        return TC_OK;
    processor->overrun = NULL;
    return FAIL(TC_BAD_DATA, "%s wrote past the %d floats of scratch that its launch asked for",
                overrun->kernel->name, overrun->grid.scratch_floats);
}

static void simd_forget(tc_device *device, void *recording) {
    (void)device;
    memory_free(recording);
}

static tc_status simd_wait(tc_device *device) {
    (void)device;
    return TC_OK;
}

const Backend simd_backend = {.name = "simd",
                              .list = simd_list,
                              .open = simd_open,
                              .close = simd_close,
                              .allocate = simd_allocate,
                              .borrow_memory = simd_borrow_memory,
                              .release = simd_release,
                              .fill = simd_fill,
                              .write = simd_write,
                              .read = simd_read,
                              .record = simd_record,
                              .replay = simd_replay,
                              .forget = simd_forget,
                              .wait = simd_wait};
