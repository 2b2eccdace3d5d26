/* From a scan's probabilities to heat, and from heat to regions. */
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/status.h"
#include "device/grid.h"
#include "tercet/detect.h"

static const double hilltop = 0.8; /* the share of its peak that a region's pixels reach */

static tc_status check_heat(const tc_heat *heat) {
    REQUIRE(heat->width > 0 && heat->height > 0 &&
                (int64_t)heat->width * heat->height <= TC_MOST_SLICE_PIXELS,
            "heat has 1 to %d pixels", TC_MOST_SLICE_PIXELS);
    return TC_OK;
}

/* ---- Smoothing ---- */

/* Averages each row over offsets from -before to after, with zeros outside, and transposes. */
static void average_rows(const float *from, int width, int height, int before, int after,
                         float *to) {
    const double scale = 1. / (before + after + 1);
    for (size_t y = 0; y < (size_t)height; y++, from += width) {
        double sum = 0;
        for (int x = -after; x < width; x++) {
            sum += (x + after < width ? from[x + after] : 0.) -
                   (x > before ? from[x - before - 1] : 0.);
            if (x >= 0)
                to[(size_t)x * height + y] = (float)(sum * scale);
        }
    }
}

tc_status tc_heat_smooth(const tc_heat *heat, int patch_side) {
    TRY(check_heat(heat));
    REQUIRE(patch_side >= 1 && patch_side <= TC_MAX_SIDE, "a patch spans 1 to %d pixels",
            TC_MAX_SIDE);
    AUTO_FREE float *transposed = NULL;
    TRY(ALLOCATE(transposed, (size_t)heat->width * heat->height));
    /* An even patch's centre lies half a pixel before the one that has its probability. */
    const int after = patch_side / 4;
    const int before = larger(after - (patch_side % 2 == 0), 0);
    average_rows(heat->values, heat->width, heat->height, before, after, transposed);
    average_rows(transposed, heat->height, heat->width, before, after, heat->values);
    return TC_OK;
}

/* ---- Hills ---- */

typedef struct Search {
    const tc_heat *heat;
    int *claims; /* for each pixel, 0 or the number of the hill that has it */
    int *queue;
} Search;

/* Gives how many of the four there are. */
static int list_neighbours(const tc_heat *heat, int pixel, int neighbours[4]) {
    const int x = pixel % heat->width;
    int count = 0;
    if (x > 0)
        neighbours[count++] = pixel - 1;
    if (x + 1 < heat->width)
        neighbours[count++] = pixel + 1;
    if (pixel >= heat->width)
        neighbours[count++] = pixel - heat->width;
    if (pixel + heat->width < heat->width * heat->height)
        neighbours[count++] = pixel + heat->width;
    return count;
}

static bool is_peak(const tc_heat *heat, int pixel) {
    int neighbours[4];
    bool is_highest = true;
    for (int i = list_neighbours(heat, pixel, neighbours); i-- > 0;)
        is_highest &= heat->values[pixel] >= heat->values[neighbours[i]];
    return is_highest;
}

static int hottest_first(const void *left, const void *right, void *context) {
    const float *values = context;
    const int a = *(const int *)left;
    const int b = *(const int *)right;
    return values[a] != values[b] ? (values[a] < values[b]) - (values[a] > values[b]) : a - b;
}

static void merge(tc_region *into, const tc_region *part) {
    const double share = part->mass / (into->mass + part->mass);
    const tc_box a = into->box;
    const tc_box b = part->box;
    into->x += share * (part->x - into->x);
    into->y += share * (part->y - into->y);
    into->slice += share * (part->slice - into->slice);
    into->box = (tc_box){smaller(a.left, b.left),
                         smaller(a.top, b.top),
                         larger(a.right, b.right),
                         larger(a.bottom, b.bottom),
                         smaller(a.first_slice, b.first_slice),
                         larger(a.last_slice, b.last_slice)};
    into->score = fmax(into->score, part->score);
    into->mass += part->mass;
}

static tc_region region_of_pixel(const tc_heat *heat, int pixel) {
    const int x = pixel % heat->width;
    const int y = pixel / heat->width;
    const double value = heat->values[pixel];
    return (tc_region){x, y, heat->slice, {x, y, x, y, heat->slice, heat->slice}, value, value};
}

/* Claims the hill under a peak. False if it is only the shoulder of a higher one. */
static bool climb(const Search *search, int peak, tc_region *region) {
    const tc_heat *heat = search->heat;
    const double foot = hilltop * heat->values[peak];
    const int claim = peak + 1;
    bool stands_alone = true;
    *region = region_of_pixel(heat, peak);
    search->claims[search->queue[0] = peak] = claim;
    for (int next = 0, end = 1; next < end; next++) {
        int neighbours[4];
        for (int i = list_neighbours(heat, search->queue[next], neighbours); i-- > 0;) {
            const int pixel = neighbours[i];
            if (heat->values[pixel] < foot || search->claims[pixel] == claim)
                continue;
            if (search->claims[pixel]) {
                stands_alone = false;
                continue;
            }
            search->claims[search->queue[end++] = pixel] = claim;
            const tc_region part = region_of_pixel(heat, pixel);
            merge(region, &part);
        }
    }
    return stands_alone;
}

/* ---- From slice to slice ---- */

/* A region that reached the slice before: its box then, and the region that it is now part of. */
typedef struct Stub {
    tc_box box;
    size_t region;
} Stub;

typedef struct Stubs {
    Stub *items;
    size_t count;
} Stubs;

static void list_stubs(const tc_regions *regions, int slice, Stubs *stubs) {
    for (size_t i = 0; i < regions->count; i++)
        if (regions->items[i].box.last_slice + 1 == slice)
            stubs->items[stubs->count++] = (Stub){regions->items[i].box, i};
}

static bool overlap(tc_box a, tc_box b) {
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

/* Leaves the absorbed region without mass. */
static void absorb(tc_regions *regions, const Stubs *stubs, size_t into, size_t absorbed) {
    merge(&regions->items[into], &regions->items[absorbed]);
    regions->items[absorbed].mass = 0;
    for (Stub *stub = stubs->items; stub < stubs->items + stubs->count; stub++)
        stub->region = stub->region == absorbed ? into : stub->region;
}

/* An organ may fork from one slice to the next, or its branches may meet. */
static tc_status add_hill(tc_regions *regions, const Stubs *stubs, const tc_region *hill) {
    const Stub *first = NULL;
    for (const Stub *stub = stubs->items; stub < stubs->items + stubs->count; stub++) {
        if (!overlap(stub->box, hill->box))
            continue;
        if (!first) {
            first = stub;
            merge(&regions->items[first->region], hill);
        } else if (stub->region != first->region) {
            absorb(regions, stubs, first->region, stub->region);
        }
    }
    if (first)
        return TC_OK;
    tc_region *items = memory_resized(regions->items, regions->count + 1, sizeof *items);
    if (!items)
        return TC_OUT_OF_MEMORY;
    regions->items = items;
    items[regions->count++] = *hill;
    return TC_OK;
}

static void drop_absorbed(tc_regions *regions) {
    size_t kept = 0;
    for (size_t i = 0; i < regions->count; i++)
        if (regions->items[i].mass > 0)
            regions->items[kept++] = regions->items[i];
    regions->count = kept;
}

tc_status tc_regions_add(tc_regions *regions, const tc_heat *heat, double threshold) {
    TRY(check_heat(heat));
    REQUIRE(threshold > 0 && threshold <= 1, "the threshold must be above 0 and at most 1");
    const int pixels = heat->width * heat->height;
    AUTO_FREE int *peaks = NULL;
    AUTO_FREE int *claims = NULL;
    AUTO_FREE int *queue = NULL;
    TRY(ALLOCATE(peaks, pixels));
    TRY(ALLOCATE(claims, pixels));
    TRY(ALLOCATE(queue, pixels));
    int count = 0;
    for (int pixel = 0; pixel < pixels; pixel++)
        if (heat->values[pixel] >= threshold && is_peak(heat, pixel))
            peaks[count++] = pixel;
    qsort_r(peaks, count, sizeof *peaks, hottest_first, heat->values);

    AUTO_FREE Stub *earlier = NULL;
    TRY(ALLOCATE(earlier, regions->count + 1));
    Stubs stubs = {earlier, 0};
    list_stubs(regions, heat->slice, &stubs);
    const Search search = {heat, claims, queue};
    tc_status status = TC_OK;
    for (int i = 0; i < count && status == TC_OK; i++) {
        tc_region hill;
        if (!claims[peaks[i]] && climb(&search, peaks[i], &hill))
            status = add_hill(regions, &stubs, &hill);
    }
    drop_absorbed(regions);
    return status;
}

void tc_regions_clear(tc_regions *regions) {
    memory_free(regions->items);
    *regions = (tc_regions){0};
}

/* ---- Judging ---- */

static bool holds(tc_box box, const tc_region *region) {
    const long x = lround(region->x);
    const long y = lround(region->y);
    const long slice = lround(region->slice);
    return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom &&
           box.first_slice <= slice && slice <= box.last_slice;
}

void tc_regions_judge(const tc_regions *regions, const tc_regions *truth, double threshold,
                      tc_finds *finds) {
    finds->objects += truth->count;
    for (size_t object = 0; object < truth->count; object++) {
        bool is_found = false;
        for (size_t i = 0; i < regions->count; i++)
            is_found |= regions->items[i].score >= threshold &&
                        holds(truth->items[object].box, &regions->items[i]);
        finds->found += is_found;
    }
    for (size_t i = 0; i < regions->count; i++) {
        bool is_false = regions->items[i].score >= threshold;
        for (size_t object = 0; object < truth->count; object++)
            is_false &= !holds(truth->items[object].box, &regions->items[i]);
        finds->false_regions += is_false;
    }
}
