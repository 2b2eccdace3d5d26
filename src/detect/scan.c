/* Judges a lattice of patches over a whole slice, a band of rows at a time. */
#include "core/memory.h"
#include "detect/band.h"
#include "detect/predict.h"
#include "device/grid.h"

enum {
    PIXELS_A_BAND = 1 << 18 /* about */
};

/* Adds each set's share of the positive class to the votes of the patches in these rows. */
static tc_status judge_rows(const tc_finder *finder, tc_device *device, tc_slice rows,
                            double *votes) {
    const tc_finder_design *design = &finder->info.design;
    __attribute__((cleanup(band_release))) Band band = {0};
    TRY(band_start(&band, device, rows, design->side, finder->info.scan_step));
    const size_t patches = band_patches(&band);
    AUTO_FREE int *counts = NULL;
    AUTO_FREE int *nodes = NULL;
    TRY(ALLOCATE(counts, design->detectors * patches));
    TRY(ALLOCATE(nodes, patches));
    for (int index = 0; index < design->sets; index++) {
        const Member member = finder_member(finder, index);
        if (!member.facts->has_map)
            continue;
        TRY(band_count(&band, member.facts, design->detectors, counts));
        TRY(member_find_nodes(finder, &member, device, counts, patches, nodes));
        const float *shares = member.shares + finder->info.positive * finder_nodes(finder);
        for (size_t i = 0; i < patches; i++)
            votes[i] += shares[nodes[i]];
    }
    return TC_OK;
}

static tc_status check_scan(const tc_finder *finder, const tc_slice *slice) {
    const int side = finder->info.design.side;
    TRY(finder_check_voters(finder));
    REQUIRE(finder->info.positive >= 0, "the class to look for must be named");
    if (slice->width < side || slice->height < side)
        return FAIL(TC_BAD_DATA, "a slice of %dx%d is smaller than a patch of %dx%d", slice->width,
                    slice->height, side, side);
    if ((int64_t)slice->width * slice->height > TC_MOST_SLICE_PIXELS)
        return FAIL(TC_TOO_LARGE, "a slice of %dx%d has more than the limit of %d pixels",
                    slice->width, slice->height, TC_MOST_SLICE_PIXELS);
    return TC_OK;
}

/* Which of a row or column of patches has its centre nearest to a pixel. */
static int nearest_patch(const tc_finder_info *info, int pixel, int patches) {
    const int offset = pixel - info->design.side / 2 + info->scan_step / 2;
    return smaller(larger(offset, 0) / info->scan_step, patches - 1);
}

tc_status tc_finder_scan(const tc_finder *finder, tc_device *device, const tc_slice *slice,
                         float *probabilities) {
    TRY(check_scan(finder, slice));
    const tc_finder_info *info = &finder->info;
    const int side = info->design.side;
    const int step = info->scan_step;
    const int across = (slice->width - side) / step + 1;
    const int down = (slice->height - side) / step + 1;
    const int band_down = larger(PIXELS_A_BAND / slice->width, 3 * side) / step;
    AUTO_FREE double *votes = NULL;
    TRY(ALLOCATE(votes, (size_t)across * down));
    for (int row = 0; row < down; row += band_down) {
        const tc_slice rows = {slice->pixels + (size_t)row * step * slice->width, slice->width,
                               (smaller(band_down, down - row) - 1) * step + side};
        TRY(judge_rows(finder, device, rows, votes + (size_t)row * across));
    }

    for (int y = 0; y < slice->height; y++) {
        const double *row = votes + (size_t)nearest_patch(info, y, down) * across;
        for (int x = 0; x < slice->width; x++)
            *probabilities++ = (float)(row[nearest_patch(info, x, across)] / info->voters);
    }
    return TC_OK;
}
