#include "classify/classifier.h"

#include <string.h>

#include "core/hash.h"
#include "core/memory.h"
#include "core/names.h"
#include "metrics/classes.h"
#include "pixels/ct_window.h"

static tc_status set_classes(tc_classifier *classifier, const char *const *classes, int count) {
    tc_classifier_info *info = &classifier->info;
    const int outputs = tc_net_describe(info->net)->outputs;
    REQUIRE(count >= 2 && count <= TC_MOST_CLASSES, "a classifier has 2 to %d classes, not %d",
            TC_MOST_CLASSES, count);
    REQUIRE(outputs == count || (outputs == 1 && count == 2),
            "the last layer gives %d scores, but there are %d classes", outputs, count);
    TRY(ALLOCATE(classifier->thresholds, count));
    TRY(names_copy(classes, count, &classifier->classes));
    for (int i = 0; i < count; i++)
        REQUIRE(names_find(classes, i, classes[i]) < 0, "two classes are named %s", classes[i]);
    info->classes = classifier->classes;
    info->class_count = count;
    info->positive = classes_guess_positive(classes, count);
    return TC_OK;
}

static tc_status furnish(tc_classifier *classifier, const char *app, tc_ct_window window) {
    const tc_shape input = tc_net_describe(classifier->info.net)->input;
    REQUIRE(input.channels == 1 || input.channels == CLASSIFIER_MOST_CHANNELS,
            "a classifier takes pictures of 1 channel or 3, not %d", input.channels);
    TRY(ct_window_check(window));
    TRY(names_copy(&(const char *){app ? app : ""}, 1, &classifier->app));
    classifier->info.app = *classifier->app;
    classifier->info.image_size = (size_t)input.height * input.width * input.channels;
    classifier->info.window = window;
    classifier->info.fit =
        (tc_fit){input.width, input.height, input.channels, ct_window_ends(window)};
    classifier->preprocessing = (Preprocessing){.deviation = {1, 1, 1}};
    return TC_OK;
}

tc_status classifier_assemble(tc_net *net, const char *app, const char *const *classes, int count,
                              tc_ct_window window, tc_classifier **classifier) {
    if (ALLOCATE(*classifier, 1) != TC_OK) {
        tc_net_destroy(net);
        return TC_OUT_OF_MEMORY;
    }
    (*classifier)->info.net = net;
    TRY(classifier_keep_if_ok(furnish(*classifier, app, window), classifier));
    return classifier_keep_if_ok(set_classes(*classifier, classes, count), classifier);
}

tc_status classifier_keep_if_ok(tc_status status, tc_classifier **classifier) {
    if (status != TC_OK) {
        tc_classifier_destroy(*classifier);
        *classifier = NULL;
    }
    return status;
}

void tc_classifier_destroy(tc_classifier *classifier) {
    if (!classifier)
        return;
    memory_free(classifier->classes);
    memory_free(classifier->app);
    memory_free(classifier->thresholds);
    memory_free(classifier->fingerprints);
    tc_net_destroy(classifier->info.net);
    memory_free(classifier);
}

const tc_classifier_info *tc_classifier_describe(const tc_classifier *classifier) {
    return &classifier->info;
}

tc_status tc_classifier_find(const tc_classifier *classifier, const char *name, int *index) {
    return classes_find(classifier->info.classes, classifier->info.class_count, name, index);
}

tc_status tc_classifier_set_positive(tc_classifier *classifier, const char *name) {
    int index;
    TRY(tc_classifier_find(classifier, name, &index));
    if (index != classifier->info.positive)
        classifier->info.thresholds = NULL;
    classifier->info.positive = index;
    return TC_OK;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

uint64_t classifier_design_checksum(const tc_classifier *classifier) {
    const tc_classifier_info *info = &classifier->info;
    const tc_net_info *net = tc_net_describe(info->net);
    const double numbers[] = {net->input.width,    net->input.height,
                              net->input.channels, info->window.level,
                              info->window.width,  classifier->preprocessing.standardisation};
    uint64_t hash = hash_text(hash_bytes(0, numbers, sizeof numbers), net->text);
    for (int i = 0; i < info->class_count; i++)
        hash = hash_text(hash, info->classes[i]);
    return hash;
}

/* A lone score is that of class 1, against 0 for class 0. */
static void softmax(const float *scores, int outputs, int classes, double *probabilities) {
    const int unscored = classes - outputs;
    double top = -INFINITY;
    for (int i = 0; i < classes; i++) {
        probabilities[i] = i < unscored ? 0 : scores[i - unscored];
        top = probabilities[i] > top ? probabilities[i] : top;
    }
    double sum = 0;
    for (int i = 0; i < classes; i++)
        sum += probabilities[i] = exp(probabilities[i] - top);
    for (int i = 0; i < classes; i++)
        probabilities[i] /= sum;
}

static int choose_label(const tc_classifier_info *info, const double *probabilities) {
    const int gated = info->thresholds ? info->positive : -1;
    if (gated >= 0 && probabilities[gated] >= info->thresholds[gated].threshold)
        return gated;
    int best = gated == 0;
    for (int i = best + 1; i < info->class_count; i++)
        if (i != gated && probabilities[i] > probabilities[best])
            best = i;
    return best;
}

tc_status classifier_decide(const tc_classifier *classifier, const float *scores, size_t count,
                            double *probabilities, int *labels) {
    const int outputs = tc_net_describe(classifier->info.net)->outputs;
    const int classes = classifier->info.class_count;
    for (size_t i = 0; i < count; i++) {
        softmax(scores + i * outputs, outputs, classes, probabilities + i * classes);
        if (isnan(probabilities[i * classes]))
            return FAIL(TC_DIVERGED, "the net's scores have overflowed");
        labels[i] = choose_label(&classifier->info, probabilities + i * classes);
    }
    return TC_OK;
}
