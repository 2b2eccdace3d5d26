/* Every patch of a slice at once. The slice is cut into tiles that the device tests as it would
 * patches, keeping each window's answer. A patch's count is then a box sum of those answers. */
#include <string.h>

#include "core/memory.h"
#include "detect/finder.h"
#include "ops/firings.h"
#include "ops/store.h"

enum {
    TILE_WINDOWS = 32,
    TILE_SIDE = TILE_WINDOWS + WINDOW_SIDE - 1,
    PATCHES_A_BAND = 1 << 18 /* about; a large slice is taken in bands of rows */
};

/* Rows of the slice, and for each detector whether each of their windows fires. */
typedef struct Band {
    tc_slice rows;
    int across, down; /* tiles */
    uint8_t *fired;   /* [detector][down * TILE_WINDOWS][across * TILE_WINDOWS] */
} Band;

static size_t band_pitch(const Band *band) {
    return (size_t)band->across * TILE_WINDOWS;
}

static size_t band_windows(const Band *band) {
    return band_pitch(band) * band->down * TILE_WINDOWS;
}

/* What lies past the band's edge is in no patch, and is left as it was. */
static void cut_tile(const Band *band, int tile, uint8_t *pixels) {
    const tc_slice *rows = &band->rows;
    const int left = tile % band->across * TILE_WINDOWS;
    const int top = tile / band->across * TILE_WINDOWS;
    for (size_t y = 0; y < (size_t)smaller(TILE_SIDE, rows->height - top); y++)
        memcpy(pixels + y * TILE_SIDE, rows->pixels + (top + y) * rows->width + left,
               smaller(TILE_SIDE, rows->width - left));
}

static void paste_tile(const Band *band, int tile, const uint8_t *answers, size_t step,
                       uint8_t *fired) {
    fired += (tile / band->across * band_pitch(band) + tile % band->across) * TILE_WINDOWS;
    for (size_t y = 0; y < TILE_WINDOWS; y++)
        for (size_t x = 0; x < TILE_WINDOWS; x++)
            fired[y * band_pitch(band) + x] = answers[(y * TILE_WINDOWS + x) * step];
}

static tc_status test_windows(const tc_finder *finder, tc_device *device, const Band *band) {
    const int detectors = finder->info.design.detectors;
    const int size = bundle_size(device);
    const size_t area = (size_t)TILE_SIDE * TILE_SIDE;
    const size_t detector_words = bundle_words(device, TILE_WINDOWS);
    int packed_detectors[TC_MOST_DETECTORS * DETECTOR_WORDS];
    firings_pack_detectors(finder->info.detectors, detectors, packed_detectors);
    __attribute__((cleanup(store_release))) Store store = {.device = device};
    const Slice taps = store_floats(&store, (size_t)detectors * DETECTOR_WORDS);
    const Slice bundle = store_floats(&store, bundle_words(device, TILE_SIDE));
    const Slice output = store_floats(&store, detectors * detector_words);
    TRY(store.status);
    TRY(slice_write(taps, packed_detectors, (size_t)detectors * DETECTOR_WORDS));
    __attribute__((cleanup(sequence_clear))) Sequence sequence = {.device = device};
    firings_add(&sequence, (firings_args){TILE_SIDE, detectors, .keeps_places = true}, 1, bundle,
                taps, output);

    AUTO_FREE uint8_t *tiles = NULL;
    AUTO_FREE uint32_t *packed = NULL;
    AUTO_FREE uint32_t *answers = NULL;
    TRY(ALLOCATE(tiles, size * area));
    TRY(ALLOCATE(packed, bundle_words(device, TILE_SIDE)));
    TRY(ALLOCATE(answers, detectors * detector_words));
    for (int first = 0; first < band->across * band->down; first += size) {
        const int count = smaller(size, band->across * band->down - first);
        for (int i = 0; i < count; i++)
            cut_tile(band, first + i, tiles + i * area);
        firings_pack_patches(device, &(tc_patches){tiles, count, TILE_SIDE}, packed);
        TRY(slice_write(bundle, packed, bundle_words(device, TILE_SIDE)));
        TRY(sequence_run(&sequence));
        TRY(slice_read(output, answers, detectors * detector_words));
        for (int d = 0; d < detectors; d++)
            for (int i = 0; i < count; i++)
                paste_tile(band, first + i,
                           (uint8_t *)(answers + d * detector_words) + bundle_place(device, i),
                           size, band->fired + d * band_windows(band));
    }
    return TC_OK;
}

/* Running sums down each column, and then along each row. `columns` has room for a row. */
static void sum_boxes(const Band *band, const uint8_t *restrict fired, int side,
                      int *restrict columns, int *restrict counts) {
    const size_t box = side - WINDOW_SIDE + 1;
    const size_t width = band->rows.width - WINDOW_SIDE + 1;
    const size_t height = band->rows.height - WINDOW_SIDE + 1;
    memset(columns, 0, width * sizeof *columns);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++)
            columns[x] += fired[y * band_pitch(band) + x];
        if (y + 1 < box)
            continue;
        int sum = 0;
        for (size_t x = 0; x + 1 < box; x++)
            sum += columns[x];
        for (size_t left = 0; left + box <= width; left++) {
            *counts++ = sum += columns[left + box - 1];
            sum -= columns[left];
        }
        for (size_t x = 0; x < width; x++)
            columns[x] -= fired[(y + 1 - box) * band_pitch(band) + x];
    }
}

/* Writes the map's node for every patch that lies in these rows. */
static tc_status map_band(const tc_finder *finder, tc_device *device, tc_slice rows, int *nodes) {
    const tc_finder_design *design = &finder->info.design;
    const size_t patches =
        (size_t)(rows.width - design->side + 1) * (rows.height - design->side + 1);
    Band band = {rows, divide_up(rows.width - WINDOW_SIDE + 1, TILE_WINDOWS),
                 divide_up(rows.height - WINDOW_SIDE + 1, TILE_WINDOWS), NULL};
    AUTO_FREE uint8_t *fired = NULL;
    AUTO_FREE int *columns = NULL;
    AUTO_FREE int *counts = NULL;
    TRY(ALLOCATE(fired, design->detectors * band_windows(&band)));
    TRY(ALLOCATE(columns, rows.width));
    TRY(ALLOCATE(counts, design->detectors * patches));
    band.fired = fired;
    TRY(test_windows(finder, device, &band));
    for (int d = 0; d < design->detectors; d++)
        sum_boxes(&band, fired + d * band_windows(&band), design->side, columns,
                  counts + d * patches);
    return finder_map(finder, device, counts, patches, nodes);
}

tc_status tc_finder_scan(const tc_finder *finder, tc_device *device, const tc_slice *slice,
                         float *probabilities) {
    const int side = finder->info.design.side;
    TRY(finder_check_map(finder));
    REQUIRE(finder->info.positive >= 0, "the class to look for must be named");
    if (slice->width < side || slice->height < side)
        return FAIL(TC_BAD_DATA, "a slice of %dx%d is smaller than a patch of %dx%d", slice->width,
                    slice->height, side, side);
    if ((int64_t)slice->width * slice->height > TC_MOST_SLICE_PIXELS)
        return FAIL(TC_TOO_LARGE, "a slice of %dx%d has more than the limit of %d pixels",
                    slice->width, slice->height, TC_MOST_SLICE_PIXELS);

    const int across = slice->width - side + 1;
    const int down = slice->height - side + 1;
    const int band_rows = larger(PATCHES_A_BAND / across, side);
    AUTO_FREE int *nodes = NULL;
    TRY(ALLOCATE(nodes, (size_t)across * down));
    for (int top = 0; top < down; top += band_rows) {
        const tc_slice rows = {slice->pixels + (size_t)top * slice->width, slice->width,
                               smaller(band_rows, down - top) + side - 1};
        TRY(map_band(finder, device, rows, nodes + (size_t)top * across));
    }

    const float *shares = finder->shares + finder->info.positive * finder_nodes(finder);
    for (int y = 0; y < slice->height; y++) {
        const int *row = nodes + (size_t)larger(0, smaller(y - side / 2, down - 1)) * across;
        for (int x = 0; x < slice->width; x++)
            *probabilities++ = shares[row[larger(0, smaller(x - side / 2, across - 1))]];
    }
    return TC_OK;
}
