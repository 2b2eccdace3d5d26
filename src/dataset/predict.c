#include "classify/predictor.h"
#include "core/memory.h"
#include "dataset/reading.h"

/* Enough that threads seldom wait for a batch's last picture. */
enum {
    MOST_IN_BATCH = 256,
    MOST_FLOATS_IN_BATCH = 1 << 23
};

size_t tc_batch_for_files(const tc_classifier *classifier, size_t count) {
    size_t batch = MOST_FLOATS_IN_BATCH / classifier->info.image_size;
    batch = batch < MOST_IN_BATCH ? batch : MOST_IN_BATCH;
    batch = batch < count ? batch : count;
    return batch ? batch : 1;
}

tc_status tc_predict_files(tc_predictor *predictor, const char *const *paths, size_t count,
                           tc_reading *reading, tc_prediction_sink *sink, void *context) {
    const tc_classifier_info *info = &predictor->classifier->info;
    const size_t batch = predictor->batch < count ? predictor->batch : count;
    AUTO_FREE float *images = NULL;
    AUTO_FREE double *probabilities = NULL;
    AUTO_FREE int *labels = NULL;
    AUTO_FREE size_t *sources = NULL;
    TRY(ALLOCATE(images, batch * info->image_size));
    TRY(ALLOCATE(probabilities, batch * info->class_count));
    TRY(ALLOCATE(labels, batch));
    TRY(ALLOCATE(sources, batch));
    for (size_t first = 0; first < count; first += batch) {
        const size_t end = count - first < batch ? count : first + batch;
        size_t kept = 0;
        TRY(reading_append((Intake){&info->fit, .classifier = predictor->classifier}, paths, first,
                           end, reading, images, sources, &kept));
        TRY(tc_predictor_run(predictor, images, kept, probabilities, labels));
        for (size_t i = 0; i < kept; i++)
            TRY(sink(context, &(tc_prediction){sources[i], images + i * info->image_size,
                                               probabilities + i * info->class_count, labels[i]}));
        TRY(reading_report_progress(reading, end, count));
    }
    return TC_OK;
}
