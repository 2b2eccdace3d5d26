/* A classifier as a model file; docs/formats.md lists the keys. */
#include <string.h>

#include "classify/classifier.h"
#include "core/memory.h"
#include "model/model.h"
#include "net/net.h"
#include "ops/narrow.h"

static const char kind[] = "classifier";
static const char *const standardisations[] = {
    [TC_BY_TRAINING_SET] = "training set", [TC_BY_PICTURE] = "picture"};

/* An int8 net holds whole multiples of each output's step, and its file the whole numbers. */
static bool is_stored_as_bytes(const tc_net *net, const tc_tensor *tensor) {
    return net->info.is_int8 && tensor->rank > 1;
}

static tc_status allocate_bytes(const tc_net *net, int8_t **bytes) {
    return ALLOCATE(*bytes, net->info.is_int8 ? net->info.weight_count : 1);
}

/* `bytes` has a place for each weight of an int8 net. */
static ModelTensor weights_tensor(const tc_net *net, size_t index, int8_t *bytes) {
    const tc_tensor *tensor = tc_net_tensor(net, index);
    ModelTensor stored = {tensor->name, MODEL_F32, tensor->rank, {0}, tensor->values};
    memcpy(stored.extents, tensor->extents, sizeof stored.extents);
    if (is_stored_as_bytes(net, tensor)) {
        stored.type = MODEL_I8;
        stored.values = bytes + (tensor->values - net->weights);
    }
    return stored;
}

static void weights_to_bytes(const tc_net *net, int8_t *bytes) {
    for (const tc_tensor *own = net->tensors; own < net->tensors + net->info.tensor_count; own++)
        if (is_stored_as_bytes(net, own))
            narrow_count_steps(own->values, own->count, own[TENSOR_STEP].values,
                               own[TENSOR_STEP].count, bytes + (own->values - net->weights));
}

static void multiply_by_steps(const int8_t *bytes, const tc_tensor *steps,
                              const tc_tensor *weight) {
    for (size_t row = 0; row < weight->count; row += steps->count)
        for (size_t i = 0; i < steps->count; i++)
            weight->values[row + i] = (float)bytes[row + i] * steps->values[i];
}

static void weights_from_bytes(const tc_net *net, const int8_t *bytes) {
    for (const tc_tensor *own = net->tensors; own < net->tensors + net->info.tensor_count; own++)
        if (is_stored_as_bytes(net, own))
            multiply_by_steps(bytes + (own->values - net->weights), &own[TENSOR_STEP], own);
}

static ModelTensor fingerprints_tensor(const tc_classifier *classifier) {
    return (ModelTensor){"fingerprints",
                         MODEL_U64,
                         1,
                         {(int)classifier->fingerprint_count},
                         classifier->fingerprints};
}

static json_t *pack_preprocessing(const Preprocessing *stored, tc_ct_window window) {
    return json_pack("{ss s[fff] s[fff] s{sf sf} s{sf sf sf}}", "standardise_by",
                     standardisations[stored->standardisation], "mean", stored->mean[0],
                     stored->mean[1], stored->mean[2], "deviation", stored->deviation[0],
                     stored->deviation[1], stored->deviation[2], "window", "level", window.level,
                     "width", window.width, "training_range", "low", stored->low, "high",
                     stored->high, "span", stored->span);
}

json_t *classifier_pack_description(const tc_classifier *classifier) {
    const tc_classifier_info *info = &classifier->info;
    const tc_net_info *net = tc_net_describe(info->net);
    json_auto_t *classes = model_pack_names(info->classes, info->class_count);
    json_auto_t *thresholds = json_array();
    for (int i = 0; info->thresholds && i < info->class_count; i++) {
        const tc_operating_point point = classifier->thresholds[i];
        if (json_array_append_new(thresholds, json_pack("{sf sf sf}", "threshold", point.threshold,
                                                        "sensitivity", point.sensitivity,
                                                        "specificity", point.specificity)) != 0)
            return NULL;
    }
    return json_pack("{ss sO ss? sO s{si si si} ss so sI sI sI}", "app", info->app, "classes",
                     classes, "positive",
                     info->positive >= 0 ? info->classes[info->positive] : NULL, "thresholds",
                     thresholds, "input", "width", net->input.width, "height", net->input.height,
                     "channels", net->input.channels, "layers", net->text, "preprocessing",
                     pack_preprocessing(&classifier->preprocessing, info->window), "pictures_seen",
                     (json_int_t)classifier->fingerprint_count, "pictures",
                     (json_int_t)info->pictures, "origin", (json_int_t)classifier->origin);
}

tc_status tc_classifier_save(const tc_classifier *classifier, const char *path) {
    const size_t count = tc_net_describe(classifier->info.net)->tensor_count;
    AUTO_FREE ModelTensor *tensors = NULL;
    TRY(ALLOCATE(tensors, count + 1));
    AUTO_FREE int8_t *bytes = NULL;
    TRY(allocate_bytes(classifier->info.net, &bytes));
    weights_to_bytes(classifier->info.net, bytes);
    tensors[0] = fingerprints_tensor(classifier);
    for (size_t i = 0; i < count; i++)
        tensors[i + 1] = weights_tensor(classifier->info.net, i, bytes);
    json_auto_t *description = classifier_pack_description(classifier);
    return model_save(path, kind, description, tensors, count + 1);
}

static tc_status unpack_preprocessing(json_t *description, Preprocessing *stored) {
    const char *by;
    TRY(model_unpack(description, "{s{ss s[FFF] s[FFF] s{sF sF sF}}}", "preprocessing",
                     "standardise_by", &by, "mean", &stored->mean[0], &stored->mean[1],
                     &stored->mean[2], "deviation", &stored->deviation[0], &stored->deviation[1],
                     &stored->deviation[2], "training_range", "low", &stored->low, "high",
                     &stored->high, "span", &stored->span));
    stored->standardisation =
        strcmp(by, standardisations[TC_BY_PICTURE]) == 0 ? TC_BY_PICTURE : TC_BY_TRAINING_SET;
    REQUIRE(strcmp(by, standardisations[stored->standardisation]) == 0,
            "pictures cannot be standardised by \"%s\"", by);
    return TC_OK;
}

tc_status classifier_unpack_decision(json_t *description, tc_classifier *classifier) {
    const char *positive = json_string_value(json_object_get(description, "positive"));
    if (positive)
        TRY(tc_classifier_set_positive(classifier, positive));
    const json_t *thresholds = json_object_get(description, "thresholds");
    if (json_array_size(thresholds) == 0)
        return TC_OK;
    for (int i = 0; i < classifier->info.class_count; i++) {
        tc_operating_point *point = &classifier->thresholds[i];
        TRY(model_unpack(json_array_get(thresholds, i), "{sF sF sF}", "threshold",
                         &point->threshold, "sensitivity", &point->sensitivity, "specificity",
                         &point->specificity));
    }
    classifier->info.thresholds = classifier->thresholds;
    return TC_OK;
}

static tc_status read_tensors(const Model *model, tc_classifier *classifier) {
    const tc_net *net = classifier->info.net;
    AUTO_FREE int8_t *bytes = NULL;
    TRY(allocate_bytes(net, &bytes));
    for (size_t i = 0; i < net->info.tensor_count; i++) {
        const ModelTensor tensor = weights_tensor(net, i, bytes);
        TRY(model_read(model, &tensor));
    }
    weights_from_bytes(net, bytes);
    json_int_t seen;
    json_int_t pictures = 0;
    json_int_t origin = 0;
    TRY(model_unpack(model->description, "{sI s?I s?I}", "pictures_seen", &seen, "pictures",
                     &pictures, "origin", &origin));
    classifier->info.pictures = pictures > 0 ? (uint64_t)pictures : 0;
    classifier->origin = (uint64_t)origin;
    REQUIRE((uint64_t)seen <= model->data_size / sizeof(uint64_t), "fingerprints are missing");
    classifier->fingerprint_count = (size_t)seen;
    TRY(ALLOCATE(classifier->fingerprints, classifier->fingerprint_count));
    const ModelTensor tensor = fingerprints_tensor(classifier);
    return model_read(model, &tensor);
}

static tc_status restore(const Model *model, tc_classifier **classifier) {
    const char *app;
    const char *layers;
    json_t *names;
    tc_shape input;
    tc_ct_window window;
    TRY(model_unpack(model->description, "{ss so s{si si si} ss s{s{sF sF}}}", "app", &app,
                     "classes", &names, "input", "width", &input.width, "height", &input.height,
                     "channels", &input.channels, "layers", &layers, "preprocessing", "window",
                     "level", &window.level, "width", &window.width));
    const char *classes[TC_MOST_CLASSES];
    int count;
    TRY(model_unpack_names(names, TC_MOST_CLASSES, classes, &count));

    tc_net *net;
    TRY(net_parse_blank(input, layers, &net));
    TRY(classifier_assemble(net, app, classes, count, window, classifier));
    TRY(unpack_preprocessing(model->description, &(*classifier)->preprocessing));
    TRY(classifier_unpack_decision(model->description, *classifier));
    return read_tensors(model, *classifier);
}

static tc_status restore_whole(const Model *model, void *place) {
    return classifier_keep_if_ok(restore(model, place), place);
}

static const ModelKind stored_classifier = {kind, "classifier", restore_whole};

tc_status tc_classifier_load(const char *path, tc_classifier **classifier) {
    return model_restore_file(&stored_classifier, path, classifier);
}

tc_status tc_classifier_decode(const void *bytes, size_t size, tc_classifier **classifier) {
    return model_restore_bytes(&stored_classifier, bytes, size, classifier);
}
