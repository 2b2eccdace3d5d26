/* Classifiers on users' files. This is part of the library tercet-io.
 *
 * Pictures are decoded on several threads, and in the same way for training as for prediction. One
 * that cannot be read stops nothing: the listener hears its name and the cause, and it is counted.
 * Callbacks come in the pictures' order, on the calling thread. */
#ifndef TERCET_DATASET_H
#define TERCET_DATASET_H

#include "tercet/classifier.h"
#include "tercet/io.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tc_reading {
    int threads;        /* 0 for all that the process may use */
    tc_watcher watcher; /* whose progress comes without a history */
    size_t unreadable;  /* goes up by one for each picture that could not be read */
} tc_reading;

/* ---- Predicting files ---- */

typedef struct tc_prediction {
    size_t index; /* among the paths */
    const float *image;
    const double *probabilities;
    int label;
} tc_prediction;

/* Any status but TC_OK stops the work, and is passed on. The predictor may be used meanwhile. */
typedef tc_status tc_prediction_sink(void *context, const tc_prediction *prediction);

/* A good batch for a predictor that will be given `count` files. */
size_t tc_batch_for_files(const tc_classifier *classifier, size_t count);

/* Holds one batch of images at a time. The listener also hears of pictures that are unlike those
 * of the training. */
tc_status tc_predict_files(tc_predictor *predictor, const char *const *paths, size_t count,
                           tc_reading *reading, tc_prediction_sink *sink, void *context);

/* ---- Labelled pictures ---- */

/* Zero in any field means its default. */
typedef struct tc_dataset_options {
    /* A table with a row for each picture. Without one, each folder is a class. A row may give any
     * ending of the picture's path that only it has, with or without the extension. */
    const char *table;
    /* By default the column that names most pictures, and the one called "label" or the like. */
    const char *file_column, *label_column;
    /* Either of these keeps a patient or lesion together. The pattern is Perl-compatible, and is
     * sought in the path below the class's folder, then in the file's name. The first parenthesis
     * that takes part, or else the whole match, names the group. */
    const char *group_column, *group_pattern;
    tc_listener listener;
} tc_dataset_options;

typedef struct tc_dataset {
    tc_files *files; /* with classes */
    size_t *groups;  /* NULL, or a number below group_count for each file */
    size_t group_count;
} tc_dataset;

/* Lists the pictures in and below `folder`, without decoding them. `options` may be NULL. */
tc_status tc_dataset_open(const char *folder, const tc_dataset_options *options,
                          tc_dataset **dataset);
void tc_dataset_destroy(tc_dataset *dataset);

/* Reads headers until one says that its picture is in Hounsfield units. */
tc_status tc_dataset_has_ct(const tc_dataset *dataset, bool *has_ct);

/* Reads all the pictures into memory, matching their classes to the classifier's by name. The set's
 * names are the dataset's paths, and are valid as long as it is. */
tc_status tc_training_set_load(const tc_dataset *dataset, const tc_classifier *classifier,
                               tc_reading *reading, tc_training_set **set);
void tc_training_set_destroy(tc_training_set *set);

typedef struct tc_evaluation {
    tc_report *report;
    /* NULL, or what each of the classifier's thresholds achieves on these pictures. */
    tc_operating_point *thresholds;
    size_t seen; /* pictures identical to one of the training; the listener hears of them */
} tc_evaluation;

/* Predicts the pictures, matching their classes to the classifier's by name. */
tc_status tc_evaluate(tc_predictor *predictor, const tc_dataset *dataset, tc_reading *reading,
                      tc_evaluation **evaluation);
void tc_evaluation_destroy(tc_evaluation *evaluation);

/* ---- Eight bits ---- */

typedef struct tc_quantization {
    tc_classifier *classifier;
    size_t calibrated, count;  /* the pictures that set the ranges, and those that were compared */
    double agreement;          /* the share of them that keep their label */
    double largest_change;     /* of any probability */
    tc_report *before, *after; /* NULL if the pictures have no classes */
} tc_quantization;

/* Makes an int8 classifier from up to 512 of the pictures, evenly spread, and then compares it with
 * its source on all. The listener is warned if it loses more than a point of accuracy or, without
 * classes, changes more than 1 % of the labels. */
tc_status tc_quantize(const tc_classifier *source, tc_device *device, const tc_files *files,
                      tc_reading *reading, tc_quantization **quantization);
void tc_quantization_destroy(tc_quantization *quantization);

#ifdef __cplusplus
}
#endif
#endif
