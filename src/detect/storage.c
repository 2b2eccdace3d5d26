/* A finder as a model file; docs/formats.md lists the keys. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/finite.h"
#include "core/memory.h"
#include "detect/finder.h"
#include "model/model.h"
#include "ops/firings.h"

enum {
    TENSORS = 5
};

static const char kind[] = "finder";

_Static_assert(sizeof(tc_detector) == 3 * TC_DETECTOR_TAPS + 1, "it is stored as its bytes");

static void list_tensors(const tc_finder *finder, ModelTensor tensors[TENSORS]) {
    const int detectors = finder->info.design.detectors;
    const int nodes = finder_nodes(finder);
    tensors[0] = (ModelTensor){"fitness", MODEL_U64, 1, {PARENTS}, (void *)finder->fitness};
    tensors[1] = (ModelTensor){"moments", MODEL_F32, 2, {detectors, 2}, finder->moments};
    tensors[2] = (ModelTensor){"codebook", MODEL_F32, 2, {nodes, detectors}, finder->codebook};
    tensors[3] =
        (ModelTensor){"shares", MODEL_F32, 2, {finder->info.class_count, nodes}, finder->shares};
    tensors[4] = (ModelTensor){
        "parents", MODEL_U8, 3, {PARENTS, detectors, sizeof(tc_detector)}, finder->parents};
}

static json_t *pack_description(const tc_finder *finder) {
    const tc_finder_info *info = &finder->info;
    const tc_finder_design *design = &info->design;
    json_auto_t *classes = json_array();
    for (int i = 0; i < info->class_count; i++)
        if (json_array_append_new(classes, json_string(info->classes[i])) != 0)
            return NULL;
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, finder->fingerprint);
    return json_pack("{sO ss? si si si si s{sf sf} si sf sb ss}", "classes", classes, "positive",
                     info->positive >= 0 ? info->classes[info->positive] : NULL, "detector_count",
                     design->detectors, "side", design->side, "span", design->span, "map_side",
                     design->map_side, "window", "level", design->window.level, "width",
                     design->window.width, "generations", info->generations, "fitness",
                     info->fitness, "has_map", info->has_map, "fingerprint", fingerprint);
}

tc_status tc_finder_save(const tc_finder *finder, const char *path) {
    ModelTensor tensors[TENSORS];
    list_tensors(finder, tensors);
    json_auto_t *description = pack_description(finder);
    return model_save(path, kind, description, tensors, TENSORS);
}

static tc_status read_tensors(const Model *model, tc_finder *finder) {
    ModelTensor tensors[TENSORS];
    list_tensors(finder, tensors);
    for (const ModelTensor *tensor = tensors; tensor < tensors + TENSORS; tensor++) {
        TRY(model_read(model, tensor));
        REQUIRE(tensor->type != MODEL_F32 ||
                    all_finite(tensor->values, (size_t)tensor->extents[0] * tensor->extents[1]),
                "its %s are not all finite", tensor->name);
    }
    for (int i = 0; i < PARENTS; i++)
        REQUIRE(finder->fitness[i] >= 0 && finder->fitness[i] < 2, "a fitness is out of range");
    finder->info.fitness = finder->fitness[0];
    return firings_check_detectors(finder->parents, PARENTS * finder->info.design.detectors);
}

static tc_status restore(const Model *model, tc_finder **finder) {
    tc_finder_design design;
    json_t *names;
    const char *fingerprint;
    int generations;
    int has_map;
    TRY(model_unpack(model->description, "{so si si si si s{sF sF} si sb ss}", "classes", &names,
                     "detector_count", &design.detectors, "side", &design.side, "span",
                     &design.span, "map_side", &design.map_side, "window", "level",
                     &design.window.level, "width", &design.window.width, "generations",
                     &generations, "has_map", &has_map, "fingerprint", &fingerprint));
    const char *classes[TC_MOST_FINDER_CLASSES];
    const size_t count = json_array_size(names);
    REQUIRE(count <= TC_MOST_FINDER_CLASSES && generations >= 0, "a count is out of range");
    for (size_t i = 0; i < count; i++) {
        classes[i] = json_string_value(json_array_get(names, i));
        REQUIRE(classes[i], "a class has no name");
    }
    TRY(tc_finder_create(&design, classes, (int)count, finder));
    (*finder)->info.generations = generations;
    (*finder)->info.has_map = has_map;
    (*finder)->fingerprint = strtoull(fingerprint, NULL, 16);
    const char *positive = json_string_value(json_object_get(model->description, "positive"));
    if (positive)
        TRY(tc_finder_set_positive(*finder, positive));
    return read_tensors(model, *finder);
}

static tc_status restore_whole(const Model *model, void *place) {
    return finder_keep_if_ok(restore(model, place), place);
}

static const ModelKind stored_finder = {kind, "finder", restore_whole};

tc_status tc_finder_load(const char *path, tc_finder **finder) {
    return model_restore_file(&stored_finder, path, finder);
}

tc_status tc_finder_decode(const void *bytes, size_t size, tc_finder **finder) {
    return model_restore_bytes(&stored_finder, bytes, size, finder);
}
