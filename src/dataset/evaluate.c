#include <string.h>

#include "classify/predictor.h"
#include "core/memory.h"
#include "dataset/dataset.h"

typedef struct Tally {
    const tc_classifier *classifier;
    const tc_files *files;
    int indices[TC_MOST_CLASSES];
    size_t count, seen;
    const char *first_seen;
    int *truth, *predicted;
    double *probabilities;
} Tally;

static tc_status record(void *context, const tc_prediction *prediction) {
    Tally *tally = context;
    const int classes = tally->classifier->info.class_count;
    memcpy(tally->probabilities + tally->count * classes, prediction->probabilities,
           classes * sizeof(double));
    tally->truth[tally->count] = tally->indices[tally->files->classes[prediction->index]];
    tally->predicted[tally->count++] = prediction->label;
    if (tc_classifier_has_seen(tally->classifier, prediction->image) && tally->seen++ == 0)
        tally->first_seen = tally->files->paths[prediction->index];
    return TC_OK;
}

static tc_status judge(const Tally *tally, tc_evaluation *evaluation) {
    const tc_classifier_info *info = &tally->classifier->info;
    const tc_outcomes outcomes = {tally->count, info->class_count, tally->truth, tally->predicted,
                                  tally->probabilities};
    evaluation->seen = tally->seen;
    if (info->thresholds) {
        TRY(ALLOCATE(evaluation->thresholds, info->class_count));
        for (int i = 0; i < info->class_count; i++)
            evaluation->thresholds[i] =
                tc_point_at_threshold(&outcomes, i, info->thresholds[i].threshold);
    }
    return tc_report_create(&outcomes, &evaluation->report);
}

static tc_status evaluate(tc_predictor *predictor, const tc_dataset *dataset, tc_reading *reading,
                          Tally *tally, tc_evaluation *evaluation) {
    const tc_files *files = dataset->files;
    TRY(dataset_match_classes(dataset, tally->classifier->info.classes,
                              tally->classifier->info.class_count, tally->indices));
    TRY(ALLOCATE(tally->truth, files->count));
    TRY(ALLOCATE(tally->predicted, files->count));
    TRY(ALLOCATE(tally->probabilities, files->count * tally->classifier->info.class_count));
    TRY(tc_predict_files(predictor, (const char *const *)files->paths, files->count, reading,
                         record, tally));
    if (tally->count == 0)
        return FAIL(TC_BAD_DATA, "no picture could be read");
    if (tally->seen)
        listener_tell(reading->watcher.listener,
                      "warning: %zu of %zu pictures are identical to training pictures, such as "
                      "%s, so the figures flatter the model",
                      tally->seen, tally->count, tally->first_seen);
    return judge(tally, evaluation);
}

tc_status tc_evaluate(tc_predictor *predictor, const tc_dataset *dataset, tc_reading *reading,
                      tc_evaluation **evaluation) {
    TRY(ALLOCATE(*evaluation, 1));
    Tally tally = {.classifier = predictor->classifier, .files = dataset->files};
    const tc_status status = evaluate(predictor, dataset, reading, &tally, *evaluation);
    memory_free(tally.truth);
    memory_free(tally.predicted);
    memory_free(tally.probabilities);
    if (status != TC_OK) {
        tc_evaluation_destroy(*evaluation);
        *evaluation = NULL;
    }
    return status;
}

void tc_evaluation_destroy(tc_evaluation *evaluation) {
    if (!evaluation)
        return;
    tc_report_destroy(evaluation->report);
    memory_free(evaluation->thresholds);
    memory_free(evaluation);
}
