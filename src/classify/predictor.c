#include "classify/predictor.h"

#include "classify/images.h"
#include "core/memory.h"

static tc_status equip(tc_predictor *predictor, tc_device *device,
                       const tc_runner_options *options) {
    const tc_classifier_info *info = &predictor->classifier->info;
    predictor->images = memory_zeroed(predictor->batch, info->image_size * sizeof(float));
    predictor->scores = memory_zeroed(predictor->batch, info->class_count * sizeof(float));
    if (!predictor->images || !predictor->scores)
        return TC_OUT_OF_MEMORY;
    return tc_runner_create(device, info->net, options, &predictor->runner);
}

tc_status tc_predictor_create(tc_device *device, const tc_classifier *classifier, size_t batch,
                              tc_predictor **predictor) {
    return tc_predictor_create_with(device, classifier, &(tc_runner_options){.batch = batch},
                                    predictor);
}

tc_status tc_predictor_create_with(tc_device *device, const tc_classifier *classifier,
                                   const tc_runner_options *options, tc_predictor **predictor) {
    *predictor = NULL;
    REQUIRE(options->batch > 0, "a batch has at least one image");
    TRY(ALLOCATE(*predictor, 1));
    **predictor = (tc_predictor){.classifier = classifier, .batch = options->batch};
    const tc_status status = equip(*predictor, device, options);
    if (status != TC_OK) {
        tc_predictor_destroy(*predictor);
        *predictor = NULL;
    }
    return status;
}

void tc_predictor_destroy(tc_predictor *predictor) {
    if (!predictor)
        return;
    tc_runner_destroy(predictor->runner);
    memory_free(predictor->images);
    memory_free(predictor->scores);
    memory_free(predictor);
}

tc_status predictor_decide(tc_predictor *predictor, const float *standard, size_t count,
                           double *probabilities, int *labels) {
    TRY(tc_runner_score(predictor->runner, standard, count, predictor->scores));
    return classifier_decide(predictor->classifier, predictor->scores, count, probabilities,
                             labels);
}

tc_status tc_predictor_run(tc_predictor *predictor, const float *images, size_t count,
                           double *probabilities, int *labels) {
    const tc_classifier_info *info = &predictor->classifier->info;
    for (size_t done = 0; done < count; done += predictor->batch) {
        const size_t part = count - done < predictor->batch ? count - done : predictor->batch;
        images_standardise(predictor->classifier, images + done * info->image_size, part,
                           predictor->images);
        TRY(predictor_decide(predictor, predictor->images, part,
                             probabilities + done * info->class_count, labels + done));
    }
    return TC_OK;
}
