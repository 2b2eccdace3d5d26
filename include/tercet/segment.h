/* Giving every pixel a class, with a cascaded hierarchical model (CHM).
 *
 * A stage runs a classifier on the picture and on each halving of it, and each classifier sees the
 * answers of the finer ones. The next stage sees them all. Pictures are read and answered in
 * strips, and may be far larger than the device's memory: what does not fit goes to a nameless file
 * in $TMPDIR, or /var/tmp. masks.h does all this for files. */
#ifndef TERCET_SEGMENT_H
#define TERCET_SEGMENT_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_MOST_MASK_CLASSES = 16,
    TC_MOST_STAGES = 8,
    TC_MOST_LEVELS = 8,
    TC_MOST_LDNN_SIDE = 64, /* groups, and units in each */
    TC_MOST_IMAGE_PIXELS = 1 << 30,
    TC_UNLABELLED = 255 /* in place of a class */
};

/* ---- Pictures ---- */

/* Rows of pixels, each with 1 or 3 channels side by side. Black is about 0 and white about 1. */
typedef struct tc_image {
    int width, height, channels;

    /* All the rows, or else NULL and a function that gives some. */
    const float *values;
    tc_status (*read)(void *context, int first_row, int rows, float *values);

    /* The same for each pixel's class, which only training asks for. */
    const uint8_t *classes;
    tc_status (*read_classes)(void *context, int first_row, int rows, uint8_t *classes);

    void *context;
    const char *name; /* for messages; may be NULL */
} tc_image;

/* What stands for each class in the user's masks. Of two classes, the second is the foreground. */
typedef struct tc_legend {
    int count;
    int values[TC_MOST_MASK_CLASSES]; /* a level or palette index, or TC_COLOUR | 0xRRGGBB */
    bool has_rest;
    int rest; /* the class of all values that are not listed */
    bool ignores;
    int ignored; /* the value of unlabelled pixels */
} tc_legend;

enum {
    TC_COLOUR = 1 << 24
};

/* ---- The model ---- */

/* The features, and how the classifiers start and descend. */
typedef enum tc_segment_preset {
    TC_PRESET_ACCURATE,
    TC_PRESET_FAST,
    TC_PRESET_PAPER
} tc_segment_preset;

/* By preset, and ending with NULL. */
extern const char *const tc_segment_preset_names[];

typedef struct tc_ldnn_size {
    int groups, units;
} tc_ldnn_size;

typedef struct tc_segment_recipe {
    tc_segment_preset preset;
    int stages;
    int levels;                /* sizes of the picture, the full one included */
    tc_ldnn_size fine, coarse; /* the classifiers at full size, and the others */
    bool keeps_brightness;     /* scale all pictures alike, not each by its own mean and spread */
    bool sees_place;           /* a pixel's height and distance from the middle are inputs */
    bool looks_twice;          /* predictions are averaged with those for the mirror image */

    int samples;  /* the most pixels that a classifier learns from */
    int copies;   /* the most of each picture; all but the first are flipped, sharpened and so on */
    bool inverts; /* some of those copies have dark for light */
    int epochs, later_epochs; /* for the first stage, and for the others */
    int batch;
    double rate;
    bool uses_shards; /* run SGD on parts of each batch, and merge; not the exact gradient */
    uint64_t seed;
} tc_segment_recipe;

tc_segment_recipe tc_segment_recipe_of(tc_segment_preset preset);

/* Sets `sees_place` if the images are colour photographs that frame their objects alike, and then
 * `inverts` if those are light in some and dark in others. The paper's preset is left as it is. */
tc_status tc_segment_recipe_adapt(tc_segment_recipe *recipe, const tc_image *images, size_t count);

/* Fails as tc_segmenter_create would for a field that is out of range. */
tc_status tc_segment_recipe_check(const tc_segment_recipe *recipe);

/* Threads may share a segmenter that none is training. */
typedef struct tc_segmenter tc_segmenter;

typedef struct tc_segmenter_info {
    tc_segment_recipe recipe;
    tc_legend legend;
    int channels; /* that it uses; other pictures are converted */
    int features; /* of the picture, at each level */
    int classifiers, fitted;
    double work;          /* multiply-adds a pixel */
    double training_work; /* and about how many training takes, for tc_device_options */
} tc_segmenter_info;

/* An untrained model for pictures of 1 or 3 channels. */
tc_status tc_segmenter_create(const tc_segment_recipe *recipe, const tc_legend *legend,
                              int channels, tc_segmenter **segmenter);
void tc_segmenter_destroy(tc_segmenter *segmenter);
const tc_segmenter_info *tc_segmenter_describe(const tc_segmenter *segmenter);

/* The file is written whole or not at all. A model that is only partly fitted is a checkpoint. */
tc_status tc_segmenter_save(const tc_segmenter *segmenter, const char *path);
tc_status tc_segmenter_load(const char *path, tc_segmenter **segmenter);
tc_status tc_segmenter_decode(const void *bytes, size_t size, tc_segmenter **segmenter);

/* Takes over the classifiers of a checkpoint. TC_BAD_DATA if it was made with other settings. */
tc_status tc_segmenter_resume(tc_segmenter *segmenter, const char *path);

/* ---- Training ---- */

typedef struct tc_fitting {
    int stage, level; /* from 0 */
    int inputs, samples, steps;
    double error; /* the root mean square, over the last steps */
} tc_fitting;

/* Either function may be NULL, and either may save the segmenter. */
typedef struct tc_segment_watcher {
    bool (*progress)(void *context, double done); /* false stops the run */
    tc_status (*fitted)(void *context, const tc_fitting *fitting);
    void *context;
    tc_listener listener;
} tc_segment_watcher;

/* Fits the classifiers that are not yet fitted. A run that fails or is stopped keeps those that
 * were finished, and going on with the same images ends as an unbroken run would. Every class needs
 * a labelled pixel. `watcher` may be NULL. */
tc_status tc_segmenter_train(tc_segmenter *segmenter, tc_device *device, const tc_image *images,
                             size_t count, const tc_segment_watcher *watcher);

/* ---- Prediction ---- */

/* A segmenter on a device. Both must outlive it. */
typedef struct tc_segment_runner tc_segment_runner;

tc_status tc_segment_runner_create(tc_device *device, const tc_segmenter *segmenter,
                                   tc_segment_runner **runner);
void tc_segment_runner_destroy(tc_segment_runner *runner);
const tc_segmenter_info *tc_segment_runner_describe(const tc_segment_runner *runner);

typedef struct tc_answer {
    int first_row, rows;
    const uint8_t *classes; /* the likeliest, row by row */
    /* [class][row][column]. Of two classes, there are only the foreground's. */
    const float *probabilities;
} tc_answer;

/* Gives `take` the answer, strip by strip from the top. It does not depend on how much memory the
 * device has. TC_BAD_DATA if a pixel is not finite. */
tc_status tc_segment(tc_segment_runner *runner, const tc_image *image,
                     tc_status (*take)(void *context, const tc_answer *answer), void *context);

/* The same, into arrays for the whole picture. Either may be NULL. */
tc_status tc_segment_whole(tc_segment_runner *runner, const tc_image *image, uint8_t *classes,
                           float *probabilities);

/* ---- Scores ---- */

/* A figure with no pixels to rest on is NaN. */
typedef struct tc_mask_scores {
    double f_score, g_mean, precision, recall, pixel_accuracy;
    /* One less the F-score of pairs of pixels that lie in one region of the background, as cells do
     * between membranes: the mean over the pictures. NaN for more than two classes. */
    double rand_error;
} tc_mask_scores;

typedef struct tc_mask_report {
    size_t pictures;
    uint64_t pixels;                                                /* that are labelled */
    uint64_t confusion[TC_MOST_MASK_CLASSES][TC_MOST_MASK_CLASSES]; /* [truth][predicted] */
    tc_mask_scores by_class[TC_MOST_MASK_CLASSES];                  /* each against the rest */

    /* Pooled over all pixels: the foreground's, or the mean over the classes but the value 0's. */
    tc_mask_scores scores;
    tc_mask_scores constant; /* for each figure, the best that one answer everywhere gets */
} tc_mask_report;

typedef struct tc_scorer tc_scorer;

tc_status tc_scorer_create(const tc_legend *legend, tc_scorer **scorer);
void tc_scorer_destroy(tc_scorer *scorer);

/* Takes the next rows of a picture. A picture counts once it is ended, and beginning another drops
 * one that was not. */
tc_status tc_scorer_begin(tc_scorer *scorer, int width);
tc_status tc_scorer_add(tc_scorer *scorer, const uint8_t *truth, const uint8_t *predicted,
                        int rows);
void tc_scorer_end(tc_scorer *scorer);

void tc_scorer_report(const tc_scorer *scorer, tc_mask_report *report);

#ifdef __cplusplus
}
#endif
#endif
