/* Picture classifiers: a net with its class names, its preprocessing and its thresholds.
 *
 * A picture first becomes an image: floats of the net's input shape, 0 for black and 1 for white.
 * Training and prediction both start from images, and standardise them in the same way. A
 * classifier lives on the host, and any number of threads may read it at once. */
#ifndef TERCET_CLASSIFIER_H
#define TERCET_CLASSIFIER_H

#include "tercet/cluster.h"
#include "tercet/metrics.h"
#include "tercet/net.h"
#include "tercet/pixels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_MOST_CLASSES = 1000
};

/* ---- Recipes ---- */

/* Whose mean and deviation bring an image to a mean of 0 and a deviation of 1. */
typedef enum tc_standardisation {
    TC_BY_TRAINING_SET, /* channel by channel; for pictures whose brightness and colour matter */
    TC_BY_PICTURE       /* its own; for pictures whose exposure and scale are arbitrary */
} tc_standardisation;

/* The Hounsfield units of a CT picture that lie between black and white. All zero in a model
 * that is not of CT. */
typedef struct tc_ct_window {
    double level, width;
} tc_ct_window;

typedef struct tc_design {
    const char *app; /* the program that the model is for; NULL for any */
    tc_shape input;  /* with 1 channel or 3 */
    /* As tc_net_parse reads them. Unless the last is dense, a dense layer is added to give the
     * scores: one for two classes, and otherwise one a class. */
    const char *layers;
    const char *activation; /* unless NULL, takes the place of every activation in `layers` */
    float dropout;          /* unless 0, the rate of a dropout before the last layer */
    tc_standardisation standardisation;
    tc_ct_window window;
} tc_design;

typedef struct tc_training {
    int epochs;
    float rate; /* reached over the first 3 % of the steps, then lowered to 0 along a cosine */
    /* With no class weights, every class counts equally. The seed also splits and shuffles. */
    tc_trainer_options steps;
    /* Descend as sgd.h does, on squared error, instead of in batches. `rate` is then that of the
     * later layers, and of `steps` only the seed and the class weights count. */
    bool is_per_image;
    float first_rate, clip;
    double validation;  /* the share held out, on which the best epoch is chosen; may be 0 */
    double sensitivity; /* unless 0, what thresholds must reach on the validation images */
    /* Its ranks are sites, each with its own images. After each round they take the mean of their
     * weights, as tc_classifier_average does, and all end with that of the last round. Adam starts
     * each round afresh, and learns badly if a site lacks a class: use TC_SGD then. */
    const tc_cluster *cluster;
    int rounds; /* in an epoch; 0 means 1, or one every four steps if a site lacks a class */
} tc_training;

typedef struct tc_recipe {
    tc_design design;
    tc_training training;
} tc_recipe;

/* Tried settings, to use as they are or to copy and change. */
extern const tc_recipe tc_xray_recipe;     /* the AIRBiS net, for chest films */
extern const tc_recipe tc_skin_recipe;     /* a small convolutional net, for skin lesions */
extern const tc_recipe tc_skin_mlp_recipe; /* the skin-lesion paper's perceptron */

/* ---- Classifiers ---- */

typedef struct tc_classifier tc_classifier;

/* Makes an untrained classifier for two or more classes, whose names are distinct and UTF-8. */
tc_status tc_classifier_create(const tc_design *design, const char *const *classes, int count,
                               uint64_t seed, tc_classifier **classifier);

/* Makes one that starts from what `source` has learnt, with a fresh last layer for new classes. */
tc_status tc_classifier_adapt(const tc_classifier *source, const char *const *classes, int count,
                              uint64_t seed, tc_classifier **classifier);

/* Makes one whose net is int8, as tc_net_quantize does, from a few hundred typical images. */
tc_status tc_classifier_quantize(const tc_classifier *source, tc_device *device,
                                 const float *images, size_t count, tc_classifier **classifier);
void tc_classifier_destroy(tc_classifier *classifier);

/* The file is written whole or not at all. */
tc_status tc_classifier_save(const tc_classifier *classifier, const char *path);

/* Both fail with TC_BAD_DATA for a model that is truncated, altered, newer or of another kind. */
tc_status tc_classifier_load(const char *path, tc_classifier **classifier);
tc_status tc_classifier_decode(const void *bytes, size_t size, tc_classifier **classifier);

/* All of this is the classifier's own memory. */
typedef struct tc_classifier_info {
    const char *app; /* "" for any */
    tc_net *net;
    tc_fit fit;        /* with which tc_pixels_fit or tc_picture_load makes an image */
    size_t image_size; /* floats in an image */
    const char *const *classes;
    int class_count;
    /* The class whose sensitivity matters, or -1. Of two classes it starts as the one that is not
     * named like "normal" or "benign", and failing that as the second. */
    int positive;
    /* NULL, or each class's threshold and what it achieved on the validation images. An image is
     * labelled positive just when it reaches that class's threshold. In every other case its label
     * is the most probable class. */
    const tc_operating_point *thresholds;
    tc_ct_window window;
    uint64_t pictures; /* that its latest training had, at all sites together */
} tc_classifier_info;

const tc_classifier_info *tc_classifier_describe(const tc_classifier *classifier);

/* The index of the class with this name, ignoring case if none has it exactly. */
tc_status tc_classifier_find(const tc_classifier *classifier, const char *name, int *index);

/* Names the positive class, and drops thresholds that were chosen for another. */
tc_status tc_classifier_set_positive(tc_classifier *classifier, const char *name);

/* One round of federated averaging: the mean of classifiers with the same design and classes, in
 * which each counts by its pictures. The listener hears if they began from different weights. */
tc_status tc_classifier_average(const tc_classifier *const *sites, size_t count,
                                tc_listener listener, tc_classifier **mean);

/* ---- Images ---- */

/* Whether the image's values lie far outside those of the training images, or span far less. If
 * so the listener hears of it, under `name`. */
bool tc_classifier_is_surprised(const tc_classifier *classifier, const float *image,
                                const char *name, tc_listener listener);

/* Whether this very image was among those that the classifier was trained or validated on. */
bool tc_classifier_has_seen(const tc_classifier *classifier, const float *image);

/* ---- Predicting ---- */

typedef struct tc_predictor tc_predictor;

/* `batch` images go to the device at a time. The classifier must outlive the predictor, unchanged.
 */
tc_status tc_predictor_create(tc_device *device, const tc_classifier *classifier, size_t batch,
                              tc_predictor **predictor);

/* The same with all of a runner's options, such as half precision. */
tc_status tc_predictor_create_with(tc_device *device, const tc_classifier *classifier,
                                   const tc_runner_options *options, tc_predictor **predictor);
void tc_predictor_destroy(tc_predictor *predictor);

/* Writes, for each of `count` images, a probability for every class and a label. On one thread of
 * the simd device, a call with the same count as the last, up to a batch, allocates nothing. */
tc_status tc_predictor_run(tc_predictor *predictor, const float *images, size_t count,
                           double *probabilities, int *labels);

enum {
    TC_EXPLAINING_IMAGES = 226 /* how many images' work one explanation is */
};

/* Writes, for each pixel of the image, how far the log-odds of a class fall on average when a
 * square that covers the pixel is painted over with the image's mean colour. */
tc_status tc_predictor_explain(tc_predictor *predictor, const float *image, int class_index,
                               float *heat);

/* ---- Training ---- */

typedef struct tc_training_set {
    float *images; /* spent by training, which reorders and rescales them to need no copy */
    const int *labels;
    /* NULL, or for each image a number below `count`, shared by the images of one patient or
     * lesion. Neither a group nor identical images are divided by the validation split. */
    const size_t *groups;
    const char *const *names; /* NULL, or what notices should call the images */
    size_t count;
} tc_training_set;

typedef struct tc_epoch {
    double loss; /* that its steps descended, with augmentation and dropout */
    double validation_loss, accuracy, auc; /* on the validation images; NaN without any */
} tc_epoch;

/* What a training run has done. */
typedef struct tc_history {
    tc_epoch *epochs;
    int epoch_count;
    int best;              /* the index of the epoch whose weights were kept */
    bool *held_out;        /* for each image as it was given, whether it was for validation */
    tc_report *validation; /* of the finished classifier; NULL without validation images */
} tc_history;

typedef struct tc_watcher {
    /* Called after each step, with the share of the run that is done. Returning false stops the
     * run, at every site. May be NULL. */
    bool (*progress)(void *context, double done, const tc_history *history);
    void *context;
    tc_listener listener;
} tc_watcher;

/* Fails as training would for settings out of range, to find out before the pictures are read. */
tc_status tc_training_check(const tc_training *training);

/* Likewise if the device has no room to train this classifier, even on one image at a time. */
tc_status tc_training_check_room(const tc_classifier *classifier, tc_device *device,
                                 const tc_training *training);

/* About how many multiply-adds training on `count` images takes, for tc_device_options. */
double tc_training_work(const tc_classifier *classifier, const tc_training *training, size_t count);

/* Trains on from the classifier's weights, and keeps the last epoch whose validation loss is within
 * one standard error of the least. A stopped run fails with TC_CANCELLED, and leaves the classifier
 * with its best epoch so far. `watcher` and `history` may be NULL. */
tc_status tc_classifier_train(tc_classifier *classifier, tc_device *device,
                              const tc_training_set *set, const tc_training *training,
                              const tc_watcher *watcher, tc_history **history);
void tc_history_destroy(tc_history *history);

/* ---- Training with checkpoints ---- */

/* tc_classifier_train in parts: begin, perhaps resume, and finish. */
typedef struct tc_training_run tc_training_run;

/* Splits the set and takes no step yet. The classifier, device and set must outlive the run. */
tc_status tc_training_begin(tc_classifier *classifier, tc_device *device,
                            const tc_training_set *set, const tc_training *training,
                            const tc_watcher *watcher, tc_training_run **run);
void tc_training_run_destroy(tc_training_run *run);

/* Moves a run that has just begun to where a checkpoint was saved. On the same device it then ends
 * with the same bits as an unbroken run; on another it rounds differently from there on. Fails with
 * TC_BAD_DATA if the starting classifier, the set or the settings were not the same.
 *
 * Only the first rank's `path` is read, and NULL there leaves the run as it is. The other ranks get
 * the first's history so far. */
tc_status tc_training_resume(tc_training_run *run, const char *path);

/* Takes the remaining steps, once. Unless that succeeds, the classifier is of no use. */
tc_status tc_training_finish(tc_training_run *run);

/* Writes a checkpoint, whole or not at all, and changes nothing in the run. Call it from the
 * watcher, or after tc_training_finish has failed with TC_CANCELLED. Among sites, the first saves
 * the latest round by itself. Fails with TC_DIVERGED rather than save what is not finite. */
tc_status tc_training_save(tc_training_run *run, const char *path);

/* The run's own memory. */
const tc_history *tc_training_history(const tc_training_run *run);

#ifdef __cplusplus
}
#endif
#endif
