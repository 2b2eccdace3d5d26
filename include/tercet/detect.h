/* Evolved detectors. Interval perceptrons slide over a square patch of bytes, and a Kohonen map
 * sorts the patch by how often each one fires. A finder is several such sets of detectors, each
 * with its map, whose answers are averaged.
 *
 * A finder lives on the host, and takes a device for each job. Threads may share one that none of
 * them evolves. patches.h works on users' files; docs/detect.md gives the method. */
#ifndef TERCET_DETECT_H
#define TERCET_DETECT_H

#include "tercet/classifier.h"
#include "tercet/cluster.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_DETECTOR_SIDE = 4,
    TC_DETECTOR_TAPS = 16,
    TC_MOST_TAP_WEIGHT = 7, /* either way */
    TC_LEAST_PATCH_SIDE = 16,
    TC_MOST_PATCH_SIDE = 256,
    TC_MOST_DETECTORS = 64, /* in a set */
    TC_MOST_DETECTOR_SETS = 32,
    TC_MOST_FINDER_CLASSES = 64,
    TC_MOST_FINDER_MAP_SIDE = 32,
    TC_MOST_BROOD = 1024,
    TC_MOST_PATCHES = 1 << 20,     /* in one call */
    TC_MOST_SLICE_PIXELS = 1 << 26 /* such as 8192 x 8192 */
};

/* ---- Detectors ---- */

/* Adds its weight to the window's sum if low <= pixel <= high. */
typedef struct tc_tap {
    uint8_t low, high;
    int8_t weight;
} tc_tap;

/* Fires on each window whose sum exceeds the threshold. Taps lie row by row. */
typedef struct tc_detector {
    tc_tap taps[TC_DETECTOR_TAPS];
    int8_t threshold;
} tc_detector;

typedef struct tc_patches {
    const uint8_t *pixels; /* [count][side][side] */
    size_t count;
    int side;
} tc_patches;

/* Writes [detector][patch] counts of the (side - 3)^2 windows, the same on every device. */
tc_status tc_count_firings(tc_device *device, const tc_detector *detectors, int detector_count,
                           const tc_patches *patches, int *counts);

/* ---- Finders ---- */

/* Zero in any field means its default. */
typedef struct tc_finder_design {
    int sets;      /* 15 */
    int detectors; /* in each: 8 */
    int side;      /* of a patch: half the span, from 32 to 128; or a span below that */
    int span;      /* how many of a slice's pixels that side stands for: as many, or 64 */
    int map_side;  /* 8 */
    tc_ct_window window;
} tc_finder_design;

typedef struct tc_finder tc_finder;

typedef struct tc_detector_set {
    const tc_detector *detectors; /* the best ever seen in its evolution */
    bool
        is_levelled; /* it sees patches brought to one brightness: all but sets 0, 3, 6 and so on */
    int generations; /* bred so far */
    double fitness;  /* its recognition rate on groups held out */
    bool has_map;    /* so it votes; it has none while it evolves */
} tc_detector_set;

/* All of this is the finder's own memory. */
typedef struct tc_finder_info {
    tc_finder_design design; /* with no defaults left */
    tc_fit fit;              /* makes a patch of a picture, once its values are scaled to 255 */
    const char *const *classes;
    int class_count;
    int positive;  /* what a scan looks for, or -1; chosen as for a classifier */
    int scan_step; /* pixels between the patches of a scan */
    const tc_detector_set *sets;
    int generations; /* of all sets together */
    double fitness;  /* the mean of the sets that have begun */
    int voters;      /* sets with a map; it takes one to predict */
} tc_finder_info;

/* Makes a finder that has yet to evolve, for two or more classes with distinct UTF-8 names. */
tc_status tc_finder_create(const tc_finder_design *design, const char *const *classes, int count,
                           tc_finder **finder);
void tc_finder_destroy(tc_finder *finder);
const tc_finder_info *tc_finder_describe(const tc_finder *finder);

/* The index of the class with this name, ignoring case if none has it exactly. */
tc_status tc_finder_find(const tc_finder *finder, const char *name, int *index);
tc_status tc_finder_set_positive(tc_finder *finder, const char *name);

/* The file is written whole or not at all. A damaged one, or another kind, is TC_BAD_DATA. */
tc_status tc_finder_save(const tc_finder *finder, const char *path);
tc_status tc_finder_load(const char *path, tc_finder **finder);
tc_status tc_finder_decode(const void *bytes, size_t size, tc_finder **finder);

/* Takes over the sets of a saved finder. TC_BAD_DATA if that has another design or other classes.
 */
tc_status tc_finder_resume(tc_finder *finder, const char *path);

/* Writes, for each patch, a probability for every class and a label. */
tc_status tc_finder_predict(const tc_finder *finder, tc_device *device, const tc_patches *patches,
                            double *probabilities, int *labels);

/* About how many multiply-adds it is worth to count `count` patches, for tc_device_options. */
double tc_finder_work(const tc_finder *finder, double count);

/* ---- Evolution ---- */

typedef struct tc_patch_set {
    tc_patches patches;
    const int *labels;
    /* NULL, or for each patch a number below their count that one patient's patches share. */
    const size_t *groups;
} tc_patch_set;

/* Zero in any field means its default. */
typedef struct tc_evolution {
    int generations; /* of each set, with those already bred: 40 */
    int brood;       /* children in each: 64 */
    int copies;      /* of each patch, varied at random: enough for about 5,000 in all, up to 8 */
    bool is_plain;   /* the patches as they are, once each */
    uint64_t seed;
    /* Its ranks share each brood by their speed. All give the same finder, set and settings. */
    const tc_cluster *cluster;
    /* Called after each generation, when the finder may be saved. Returning false on any rank
     * stops all of them. May be NULL. */
    bool (*progress)(void *context, double done);
    void *context;
    tc_listener listener;
} tc_evolution;

/* Fails as evolution would for settings out of range, to find out before the patches are read. */
tc_status tc_evolution_check(const tc_evolution *evolution);

/* About how many multiply-adds evolving on `count` patches is worth. */
double tc_evolution_work(const tc_finder *finder, const tc_evolution *evolution, size_t count);

/* For each set in turn, breeds the generations that are left and makes its map. A stopped run makes
 * one too, and fails with TC_CANCELLED. Going on from there gives what an unbroken run does, or
 * TC_BAD_DATA if the set or the settings differ. A seed and a kind of device give the same finder
 * with any number of threads or ranks. */
tc_status tc_finder_evolve(tc_finder *finder, tc_device *device, const tc_patch_set *set,
                           const tc_evolution *evolution);

/* ---- Scanning ---- */

typedef struct tc_slice {
    const uint8_t *pixels; /* row by row, on the scale of the finder's patches */
    int width, height;     /* at least a patch's side */
} tc_slice;

/* Writes, for each pixel, the positive class's probability for the nearest of the patches that
 * start at multiples of `scan_step`. Windows are tested once for all the patches that share them.
 */
tc_status tc_finder_scan(const tc_finder *finder, tc_device *device, const tc_slice *slice,
                         float *probabilities);

/* Places count from 0 at the centre of the first pixel. A box includes its bounds. */
typedef struct tc_box {
    int left, top, right, bottom, first_slice, last_slice;
} tc_box;

typedef struct tc_region {
    double x, y, slice; /* its centre of heat */
    tc_box box;
    double score; /* its greatest heat */
    double mass;  /* the sum of its heat */
} tc_region;

/* Starts as {0}. */
typedef struct tc_regions {
    tc_region *items;
    size_t count;
} tc_regions;

typedef struct tc_heat {
    float *values; /* from 0 to 1, row by row */
    int width, height, slice;
} tc_heat;

/* Makes heat of a scan's probabilities, in place, by averaging them over a part of a patch. */
tc_status tc_heat_smooth(const tc_heat *heat, int patch_side);

/* Adds a region for each hill that reaches `threshold`: the connected pixels near its top. One
 * whose box meets those of regions in the slice before joins them, so give a stack's in order. */
tc_status tc_regions_add(tc_regions *regions, const tc_heat *heat, double threshold);
void tc_regions_clear(tc_regions *regions);

typedef struct tc_finds {
    size_t objects, found; /* an object is found if its box holds a region's centre */
    size_t false_regions;  /* whose centres are in no object's box */
} tc_finds;

/* Adds to `finds` what the regions that reach `threshold` achieve. */
void tc_regions_judge(const tc_regions *regions, const tc_regions *truth, double threshold,
                      tc_finds *finds);

#ifdef __cplusplus
}
#endif
#endif
