/* Segmenting users' files: pictures and stacks, with masks as they were painted. This is part of
 * the library tercet-io. docs/segment.md gives the rules. */
#ifndef TERCET_MASKS_H
#define TERCET_MASKS_H

#include "tercet/segment.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Pictures with their masks ---- */

typedef struct tc_pairs {
    size_t count;
    char **pictures, **masks;
} tc_pairs;

/* Pairs the files of two folders by name. If either path is a file, the two are one pair, and the
 * other may be a folder of its slices. The listener hears of pictures without a mask. */
tc_status tc_pairs_find(const char *pictures, const char *masks, tc_listener listener,
                        tc_pairs **pairs);
void tc_pairs_destroy(tc_pairs *pairs);

/* A value in masks is written as a whole number, or as a colour such as #ff0000. */
typedef struct tc_mask_value_text {
    char text[16];
} tc_mask_value_text;

tc_mask_value_text tc_mask_value_name(int value);

/* Zero in any field means its default. */
typedef struct tc_mask_options {
    /* Either makes two classes: this value, and all others. Otherwise each value is a class. */
    const char *foreground, *background;
    const char *ignore;       /* the value of pixels that have no label */
    bool learns_blank_slices; /* a slice with one value all over is labelled, not left out */
    tc_listener listener;
} tc_mask_options;

/* ---- Training ---- */

/* The labelled slices of some pairs, which are read as they are needed. One thread at a time. */
typedef struct tc_mask_set {
    tc_legend legend;
    uint64_t pixels[TC_MOST_MASK_CLASSES], unlabelled;
    int channels; /* 3 if any picture is stored in colour */
    bool is_ct;
    size_t count; /* of labelled pictures and slices */
} tc_mask_set;

/* Reads all masks, and checks each against its picture's size. The pairs must outlive the set. */
tc_status tc_mask_set_open(const tc_pairs *pairs, const tc_mask_options *options,
                           tc_mask_set **set);
void tc_mask_set_destroy(tc_mask_set *set);

/* As tc_segment_recipe_adapt. */
tc_status tc_mask_set_adapt(tc_mask_set *set, tc_segment_recipe *recipe);

/* As tc_segmenter_train, with the pixels read as the segmenter's recipe needs them. */
tc_status tc_mask_set_train(tc_mask_set *set, tc_segmenter *segmenter, tc_device *device,
                            const tc_segment_watcher *watcher);

/* ---- Prediction ---- */

typedef enum tc_output {
    TC_OUTPUT_MASK = 1,
    TC_OUTPUT_PROBABILITY = 2,
    TC_OUTPUT_OVERLAY = 4
} tc_output;

typedef struct tc_segment_outputs {
    const char *stem; /* such as out/a, for out/a.mask.png */
    unsigned kinds;   /* of tc_output */
    bool is_deep;     /* probabilities have 16 bits, not 8 */
    /* Asked about each path before anything is computed. May be NULL. */
    tc_status (*approve)(void *context, const char *path);
    void *context;
    tc_listener listener;
} tc_segment_outputs;

/* How many characters of a path's last part, which starts at `*name`, come before its extension. */
size_t tc_file_stem(const char *path, const char **name);

/* Segments a picture, or a stack slice by slice. Each file is written whole or not at all. */
tc_status tc_segment_file(tc_segment_runner *runner, const char *path,
                          const tc_segment_outputs *outputs);

/* Adds a pair's labelled slices to the scores. Of the options, the segmenter's own classes take the
 * place of `foreground` and `background`, and its value to ignore is the default. */
tc_status tc_score_pair(tc_segment_runner *runner, const char *picture, const char *mask,
                        const tc_mask_options *options, tc_scorer *scorer);

#ifdef __cplusplus
}
#endif
#endif
