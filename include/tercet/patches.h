/* Finders on users' files. This is part of the library tercet-io. Patches are read as dataset.h
 * describes, and stretched to the finder's side. One that is wider or higher than twice the
 * finder's span, or less than half of it, counts as unreadable. */
#ifndef TERCET_PATCHES_H
#define TERCET_PATCHES_H

#include "tercet/dataset.h"
#include "tercet/detect.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Patches ---- */

/* Reads all the pictures into memory, matching their classes to the finder's by name. */
tc_status tc_patch_set_load(const tc_dataset *dataset, const tc_finder *finder, tc_reading *reading,
                            tc_patch_set **set);
void tc_patch_set_destroy(tc_patch_set *set);

/* Holds one batch of patches at a time. The predictions come without an image. */
tc_status tc_finder_predict_files(const tc_finder *finder, tc_device *device,
                                  const char *const *paths, size_t count, tc_reading *reading,
                                  tc_prediction_sink *sink, void *context);

tc_status tc_finder_evaluate(const tc_finder *finder, tc_device *device, const tc_patch_set *set,
                             tc_report **report);

/* ---- Slices ---- */

/* One frame of a picture, at the picture's own size. */
typedef struct tc_scanned {
    const float *grey; /* from 0 to 1 */
    tc_heat heat;
    const tc_regions *regions; /* so far; those that end in this slice are in it */
} tc_scanned;

typedef struct tc_scan_options {
    double threshold; /* that a region's score must reach */
    /* Any status but TC_OK stops the scan, and is passed on. May be NULL. */
    tc_status (*sink)(void *context, const tc_scanned *scanned);
    void *context;
} tc_scan_options;

/* Scans each frame, and adds the regions found. They are in the picture's own coordinates. */
tc_status tc_scan_picture(const tc_finder *finder, tc_device *device, tc_picture *picture,
                          const tc_scan_options *options, tc_regions *regions);

/* Adds a region for each connected part of a mask that is above 0. */
tc_status tc_mask_regions(tc_picture *mask, tc_regions *regions);

/* Each writes a PNG, whole or not at all: the heat in grey, from black for 0 to white for 1; or the
 * slice, coloured where the heat is above a half, with a box around each region. */
tc_status tc_plot_scan_heat(const tc_scanned *scanned, const char *path);
tc_status tc_plot_scan_overlay(const tc_scanned *scanned, const char *path);

#ifdef __cplusplus
}
#endif
#endif
