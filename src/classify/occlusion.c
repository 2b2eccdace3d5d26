/* Explains a prediction by hiding one part of the image at a time (Zeiler and Fergus, 2014). */
#include <float.h>
#include <math.h>
#include <string.h>

#include "classify/images.h"
#include "classify/predictor.h"
#include "core/memory.h"

/* A patch covers 4 x 4 of the image's 12 x 12 cells. Patches overhang the edges, so that every
 * pixel is covered equally often. */
enum {
    CELLS = 12,
    PATCH_CELLS = 4,
    PLACES = CELLS + PATCH_CELLS - 1,
    PATCHES = PLACES * PLACES
};

_Static_assert(TC_EXPLAINING_IMAGES == PATCHES + 1, "one image a patch, and the image itself");

typedef struct Patch {
    int left, right, top, bottom;
} Patch;

static int edge_of_cell(int cell, int extent) {
    return cell <= 0 ? 0 : (cell < CELLS ? cell : CELLS) * extent / CELLS;
}

/* The patch after the last is empty. */
static Patch patch_at(size_t index, tc_shape shape) {
    const int right = (int)(index % PLACES) + 1;
    const int bottom = (int)(index / PLACES) + 1;
    return (Patch){edge_of_cell(right - PATCH_CELLS, shape.width), edge_of_cell(right, shape.width),
                   edge_of_cell(bottom - PATCH_CELLS, shape.height),
                   edge_of_cell(bottom, shape.height)};
}

static void paint(float *image, tc_shape shape, Patch patch, const float *colour) {
    for (size_t y = patch.top; y < (size_t)patch.bottom; y++)
        for (int x = patch.left; x < patch.right; x++)
            memcpy(image + (y * shape.width + x) * shape.channels, colour,
                   shape.channels * sizeof *colour);
}

static double log_odds(const double *probabilities, int classes, int class_index) {
    double others = DBL_MIN;
    for (int i = 0; i < classes; i++)
        others += i == class_index ? 0 : probabilities[i];
    return log(probabilities[class_index] + DBL_MIN) - log(others);
}

static tc_status predict_each_patch(tc_predictor *predictor, const float *image, tc_shape shape,
                                    double *probabilities) {
    const tc_classifier_info *info = &predictor->classifier->info;
    const size_t size = info->image_size;
    AUTO_FREE float *standard = NULL;
    TRY(ALLOCATE(standard, size));
    images_standardise(predictor->classifier, image, 1, standard);
    float colour[CLASSIFIER_MOST_CHANNELS] = {0};
    for (size_t i = 0; i < size; i++)
        colour[i % shape.channels] += standard[i] * (float)shape.channels / (float)size;

    int labels[TC_EXPLAINING_IMAGES];
    for (size_t done = 0, count = 0; done < TC_EXPLAINING_IMAGES; done += count) {
        for (count = 0; count < predictor->batch && done + count < TC_EXPLAINING_IMAGES; count++) {
            float *copy = memcpy(predictor->images + count * size, standard, size * sizeof *copy);
            paint(copy, shape, patch_at(done + count, shape), colour);
        }
        TRY(predictor_decide(predictor, predictor->images, count,
                             probabilities + done * info->class_count, labels));
    }
    return TC_OK;
}

tc_status tc_predictor_explain(tc_predictor *predictor, const float *image, int class_index,
                               float *heat) {
    const int classes = predictor->classifier->info.class_count;
    const tc_shape shape = tc_net_describe(predictor->classifier->info.net)->input;
    REQUIRE(class_index >= 0 && class_index < classes, "there is no class %d", class_index);
    AUTO_FREE double *probabilities = NULL;
    TRY(ALLOCATE(probabilities, TC_EXPLAINING_IMAGES * classes));
    TRY(predict_each_patch(predictor, image, shape, probabilities));

    const double whole = log_odds(probabilities + PATCHES * classes, classes, class_index);
    memset(heat, 0, (size_t)shape.height * shape.width * sizeof *heat);
    for (size_t i = 0; i < PATCHES; i++) {
        const Patch patch = patch_at(i, shape);
        const double fall = whole - log_odds(probabilities + i * classes, classes, class_index);
        for (size_t y = patch.top; y < (size_t)patch.bottom; y++)
            for (int x = patch.left; x < patch.right; x++)
                heat[y * shape.width + x] += (float)(fall / (PATCH_CELLS * PATCH_CELLS));
    }
    return TC_OK;
}
