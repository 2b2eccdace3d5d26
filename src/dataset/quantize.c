/* An int8 classifier from pictures in files, and how it compares with its source. */
#include <math.h>
#include <string.h>

#include "classify/predictor.h"
#include "core/memory.h"
#include "dataset/dataset.h"
#include "dataset/reading.h"

enum {
    MOST_CALIBRATED = 512
};

static const double bearable_loss = 0.01;

/* Unreadable pictures are named once, in the comparison. */
static tc_status calibrate(const tc_classifier *source, tc_device *device, const tc_files *files,
                           int threads, tc_quantization *result) {
    const size_t count = files->count < MOST_CALIBRATED ? files->count : MOST_CALIBRATED;
    const char *paths[MOST_CALIBRATED];
    size_t sources[MOST_CALIBRATED];
    for (size_t i = 0; i < count; i++)
        paths[i] = files->paths[(uint64_t)i * files->count / count];
    AUTO_FREE float *images = memory_zeroed(count, source->info.image_size * sizeof *images);
    if (!images)
        return TC_OUT_OF_MEMORY;
    TRY(reading_append((Intake){.fit = &source->info.fit}, paths, 0, count,
                       &(tc_reading){.threads = threads}, images, sources, &result->calibrated));
    if (result->calibrated == 0)
        return FAIL(TC_BAD_DATA, "no picture could be read, such as %s", paths[0]);
    return tc_classifier_quantize(source, device, images, result->calibrated, &result->classifier);
}

/* Of each pair, the first is the source's and the second the int8 classifier's. */
typedef struct Comparison {
    const tc_files *files;
    int classes, indices[TC_MOST_CLASSES];
    tc_predictor *predictors[2];
    double *probabilities[2];
    int *labels[2], *truth;
    size_t count;
    float *waiting; /* a batch of images, for the int8 classifier */
    size_t waiting_count;
} Comparison;

static tc_status predict_waiting(Comparison *self) {
    const size_t count = self->waiting_count;
    const size_t first = self->count - count;
    self->waiting_count = 0;
    return tc_predictor_run(self->predictors[1], self->waiting, count,
                            self->probabilities[1] + first * self->classes,
                            self->labels[1] + first);
}

static tc_status record(void *context, const tc_prediction *prediction) {
    Comparison *self = context;
    const size_t index = self->count++;
    if (self->files->classes)
        self->truth[index] = self->indices[self->files->classes[prediction->index]];
    self->labels[0][index] = prediction->label;
    memcpy(self->probabilities[0] + index * self->classes, prediction->probabilities,
           self->classes * sizeof(double));
    const size_t size = self->predictors[1]->classifier->info.image_size;
    memcpy(self->waiting + self->waiting_count++ * size, prediction->image, size * sizeof(float));
    return self->waiting_count == self->predictors[1]->batch ? predict_waiting(self) : TC_OK;
}

static tc_status judge(const Comparison *self, tc_listener listener, tc_quantization *result) {
    size_t alike = 0;
    for (size_t i = 0; i < self->count; i++)
        alike += self->labels[0][i] == self->labels[1][i];
    for (size_t i = 0; i < self->count * self->classes; i++)
        result->largest_change = fmax(result->largest_change,
                                      fabs(self->probabilities[0][i] - self->probabilities[1][i]));
    result->count = self->count;
    result->agreement = (double)alike / (double)self->count;
    if (!self->files->classes) {
        if (1 - result->agreement > bearable_loss + 1e-9)
            listener_tell(listener, "warning: int8 changes %.1f %% of the labels",
                          100 * (1 - result->agreement));
        return TC_OK;
    }
    for (int side = 0; side < 2; side++)
        TRY(tc_report_create(&(tc_outcomes){self->count, self->classes, self->truth,
                                            self->labels[side], self->probabilities[side]},
                             side ? &result->after : &result->before));
    const double loss = fmax(result->before->accuracy - result->after->accuracy,
                             result->before->balanced_accuracy - result->after->balanced_accuracy);
    if (loss > bearable_loss + 1e-9)
        listener_tell(listener, "warning: int8 loses %.1f points of accuracy, plain or balanced",
                      100 * loss);
    return TC_OK;
}

static tc_status quantize(const tc_classifier *source, tc_device *device, tc_reading *reading,
                          Comparison *self, tc_quantization *result) {
    const tc_files *files = self->files;
    REQUIRE(files->count > 0, "quantising needs pictures");
    if (files->classes)
        TRY(dataset_match_classes(&(tc_dataset){.files = (tc_files *)files}, source->info.classes,
                                  self->classes, self->indices));
    TRY(calibrate(source, device, files, reading->threads, result));
    const size_t batch = tc_batch_for_files(source, files->count);
    TRY(tc_predictor_create(device, source, batch, &self->predictors[0]));
    TRY(tc_predictor_create(device, result->classifier, batch, &self->predictors[1]));
    TRY(ALLOCATE(self->waiting, batch * source->info.image_size));
    TRY(ALLOCATE(self->truth, files->count));
    for (int side = 0; side < 2; side++) {
        TRY(ALLOCATE(self->labels[side], files->count));
        TRY(ALLOCATE(self->probabilities[side], files->count * self->classes));
    }
    TRY(tc_predict_files(self->predictors[0], (const char *const *)files->paths, files->count,
                         reading, record, self));
    TRY(predict_waiting(self));
    return judge(self, reading->watcher.listener, result);
}

tc_status tc_quantize(const tc_classifier *source, tc_device *device, const tc_files *files,
                      tc_reading *reading, tc_quantization **quantization) {
    TRY(ALLOCATE(*quantization, 1));
    Comparison comparison = {.files = files, .classes = source->info.class_count};
    const tc_status status = quantize(source, device, reading, &comparison, *quantization);
    for (int side = 0; side < 2; side++) {
        tc_predictor_destroy(comparison.predictors[side]);
        memory_free(comparison.probabilities[side]);
        memory_free(comparison.labels[side]);
    }
    memory_free(comparison.truth);
    memory_free(comparison.waiting);
    if (status != TC_OK) {
        tc_quantization_destroy(*quantization);
        *quantization = NULL;
    }
    return status;
}

void tc_quantization_destroy(tc_quantization *quantization) {
    if (!quantization)
        return;
    tc_classifier_destroy(quantization->classifier);
    tc_report_destroy(quantization->before);
    tc_report_destroy(quantization->after);
    memory_free(quantization);
}
