#include "detect/band.h"

#include <string.h>

#include "core/memory.h"
#include "detect/levels.h"
#include "ops/firings.h"

enum {
    TILE_WINDOWS = 32,
    TILE_SIDE = TILE_WINDOWS + WINDOW_SIDE - 1,
    TILE_AREA = TILE_WINDOWS * TILE_WINDOWS,
    MOST_BUNDLES_A_LOAD = 4,
    ANY_LEVEL = -1
};

_Static_assert((int)RUNGS == OCTET && TC_MOST_PATCH_SIDE <= 256,
               "the gauges are one octet, and a patch's windows can be counted in 16 bits");

static size_t band_pitch(const Band *band) {
    return (size_t)band->tiles_across * TILE_WINDOWS;
}

/* ---- Tiles ---- */

/* What lies past the band's edge is in no patch, and is left as it was. */
static void cut_tile(const Band *band, int tile, uint8_t *pixels) {
    const tc_slice *rows = &band->rows;
    const int left = tile % band->tiles_across * TILE_WINDOWS;
    const int top = tile / band->tiles_across * TILE_WINDOWS;
    for (int y = 0; y < smaller(TILE_SIDE, rows->height - top); y++)
        memcpy(pixels + y * TILE_SIDE, rows->pixels + (size_t)(top + y) * rows->width + left,
               smaller(TILE_SIDE, rows->width - left));
}

static tc_status pack_tiles(Band *band) {
    const tc_device *device = band->store.device;
    const size_t count = (size_t)band->bundles * bundle_size(device);
    AUTO_FREE uint8_t *pixels = NULL;
    TRY(ALLOCATE(pixels, count * TILE_SIDE * TILE_SIDE));
    TRY(ALLOCATE(band->tiles, band->bundles * bundle_words(device, TILE_SIDE)));
    for (size_t tile = 0; tile < count; tile++)
        cut_tile(band, (int)tile, pixels + tile * TILE_SIDE * TILE_SIDE);
    firings_pack_patches(device, &(tc_patches){pixels, count, TILE_SIDE}, band->tiles);
    return TC_OK;
}

/* Folds a bundle's answers into those of its first detector, and puts each tile in its place. */
static void paste_bundle(const Band *band, int bundle, int detectors, uint32_t *answers) {
    const tc_device *device = band->store.device;
    const size_t size = bundle_size(device);
    const size_t words = bundle_words(device, TILE_WINDOWS);
    for (int d = 1; d < detectors; d++)
        for (size_t i = 0; i < words; i++)
            answers[i] |= answers[d * words + i] << d;
    const size_t pitch = band_pitch(band);
    for (size_t y = 0; y < TILE_WINDOWS; y++)
        for (int i = 0; i < (int)size; i++) {
            const int tile = bundle * (int)size + i;
            const uint8_t *from =
                (uint8_t *)answers + y * TILE_WINDOWS * size + bundle_place(device, i);
            uint8_t *to = band->fired + (tile / band->tiles_across * TILE_WINDOWS + y) * pitch +
                          tile % band->tiles_across * TILE_WINDOWS;
            for (size_t x = 0; x < TILE_WINDOWS; x++)
                to[x] = from[x * size];
        }
}

/* Fills `fired`, for at most an octet of detectors. */
static tc_status test_windows(const Band *band, const tc_detector *detectors, int count) {
    tc_device *device = band->store.device;
    const size_t tile_words = bundle_words(device, TILE_SIDE);
    const size_t answer_words = count * bundle_words(device, TILE_WINDOWS);
    int words[OCTET * DETECTOR_WORDS];
    firings_pack_detectors(detectors, count, words);
    TRY(slice_write(band->detectors, words, (size_t)count * DETECTOR_WORDS));
    for (int first = 0; first < band->bundles; first += band->bundles_a_load) {
        const int bundles = smaller(band->bundles_a_load, band->bundles - first);
        TRY(slice_write(band->load, band->tiles + first * tile_words, bundles * tile_words));
        Sequence sequence = {.device = device};
        firings_add(&sequence, (firings_args){TILE_SIDE, count, .keeps_places = true}, bundles,
                    band->load, band->detectors, band->output);
        TRY(sequence_run_once(&sequence));
        for (int i = 0; i < bundles; i++) {
            TRY(slice_read(slice_after(band->output, i * answer_words), band->answers,
                           answer_words));
            paste_bundle(band, first + i, count, band->answers);
        }
    }
    return TC_OK;
}

/* ---- Box sums ---- */

/* Makes the columns hold the rows of windows from `top` on, as they did those from `old_top`. */
static void slide_columns(const Band *band, int old_top, int top) {
    const int box = band->side - WINDOW_SIDE + 1;
    const size_t pitch = band_pitch(band);
    Sums *restrict columns = band->columns;
    if (old_top < 0)
        memset(columns, 0, pitch * sizeof *columns);
    for (int y = 0; old_top < 0 && y < box; y++)
        for (size_t x = 0; x < pitch; x++)
            columns[x] += band->bits[band->fired[(top + y) * pitch + x]];
    for (int y = old_top; old_top >= 0 && y < top; y++) {
        const uint8_t *leaving = band->fired + y * pitch;
        const uint8_t *entering = leaving + box * pitch;
        for (size_t x = 0; x < pitch; x++)
            columns[x] += band->bits[entering[x]] - band->bits[leaving[x]];
    }
}

/* Writes [detector][patch] counts of `fired`, for the patches of one level. */
static void sum_boxes(const Band *band, int level, int detectors, int *counts) {
    const int box = band->side - WINDOW_SIDE + 1;
    for (int row = 0, top = -1; row < band->down; row++) {
        const size_t first = (size_t)row * band->across;
        if (level != ANY_LEVEL && !memchr(band->levels + first, level, band->across))
            continue;
        slide_columns(band, top, row * band->step);
        top = row * band->step;
        Sums sums = {0};
        for (int i = 0, left = 0, right = 0; i < band->across; i++) {
            while (right < i * band->step + box)
                sums += band->columns[right++];
            while (left < i * band->step)
                sums -= band->columns[left++];
            for (int d = 0;
                 (level == ANY_LEVEL || band->levels[first + i] == level) && d < detectors; d++)
                counts[d * band_patches(band) + first + i] = sums[d];
        }
    }
}

/* Fills the counts of the patches of one level, as if they were levelled; or of all, as they are.
 */
static tc_status count_patches(const Band *band, const tc_detector *detectors, int count, int level,
                               int *counts) {
    for (int first = 0; first < count; first += OCTET) {
        const int some = smaller(OCTET, count - first);
        tc_detector octet[OCTET];
        for (int d = 0; d < some; d++)
            octet[d] = level == ANY_LEVEL ? detectors[first + d]
                                          : level_detector(&detectors[first + d], level);
        TRY(test_windows(band, octet, some));
        sum_boxes(band, level, some, counts + first * band_patches(band));
    }
    return TC_OK;
}

static tc_status find_levels(const Band *band) {
    tc_detector gauges[RUNGS];
    for (int i = 0; i < RUNGS; i++)
        gauges[i] = level_gauge(i + 1);
    AUTO_FREE int *counts = NULL;
    TRY(ALLOCATE(counts, RUNGS * band_patches(band)));
    TRY(count_patches(band, gauges, RUNGS, ANY_LEVEL, counts));
    for (size_t rung = 0; rung < RUNGS; rung++)
        for (size_t i = 0; i < band_patches(band); i++)
            band->levels[i] += level_is_reached(counts[rung * band_patches(band) + i], band->side);
    return TC_OK;
}

/* ---- Bands ---- */

tc_status band_start(Band *band, tc_device *device, tc_slice rows, int side, int step) {
    *band = (Band){.rows = rows,
                   .side = side,
                   .step = step,
                   .across = (rows.width - side) / step + 1,
                   .down = (rows.height - side) / step + 1,
                   .store = {.device = device}};
    const size_t answer_words = OCTET * bundle_words(device, TILE_WINDOWS);
    band->tiles_across = divide_up(band->rows.width - WINDOW_SIDE + 1, TILE_WINDOWS);
    const int tiles_down = divide_up(band->rows.height - WINDOW_SIDE + 1, TILE_WINDOWS);
    band->bundles = divide_up((int64_t)band->tiles_across * tiles_down, bundle_size(device));
    const bool is_roomy =
        device_room_for_buffer(device) / 4 / sizeof(int) > MOST_BUNDLES_A_LOAD * answer_words;
    band->bundles_a_load = is_roomy ? smaller(band->bundles, MOST_BUNDLES_A_LOAD) : 1;
    band->load = store_floats(&band->store, band->bundles_a_load * bundle_words(device, TILE_SIDE));
    band->output = store_floats(&band->store, band->bundles_a_load * answer_words);
    band->detectors = store_floats(&band->store, (size_t)OCTET * DETECTOR_WORDS);
    TRY(band->store.status);

    const size_t tile_rows = divide_up(band->bundles * bundle_size(device), band->tiles_across);
    TRY(ALLOCATE(band->answers, answer_words));
    TRY(ALLOCATE(band->fired, tile_rows * band->tiles_across * TILE_AREA));
    TRY(ALLOCATE(band->columns, band_pitch(band)));
    TRY(ALLOCATE(band->levels, band_patches(band)));
    for (int byte = 0; byte < 1 << OCTET; byte++)
        for (int d = 0; d < OCTET; d++)
            band->bits[byte][d] = byte >> d & 1;
    TRY(pack_tiles(band));
    return find_levels(band);
}

void band_release(Band *band) {
    store_release(&band->store);
    memory_free(band->tiles);
    memory_free(band->answers);
    memory_free(band->fired);
    memory_free(band->columns);
    memory_free(band->levels);
}

tc_status band_count(const Band *band, const tc_detector_set *set, int detectors, int *counts) {
    if (!set->is_levelled)
        return count_patches(band, set->detectors, detectors, ANY_LEVEL, counts);
    for (int level = 0; level <= RUNGS; level++)
        if (memchr(band->levels, level, band_patches(band)))
            TRY(count_patches(band, set->detectors, detectors, level, counts));
    return TC_OK;
}
