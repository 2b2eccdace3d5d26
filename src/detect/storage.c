/* A finder as a model file; docs/formats.md lists the keys. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    const Member *stack = &finder->stack;
    const int sets = finder->info.design.sets;
    const int detectors = finder->info.design.detectors;
    const int classes = finder->info.class_count;
    const int nodes = finder_nodes(finder);
    tensors[0] = (ModelTensor){"fitness", MODEL_U64, 2, {sets, PARENTS}, stack->fitness};
    tensors[1] = (ModelTensor){"moments", MODEL_F32, 3, {sets, detectors, 2}, stack->moments};
    tensors[2] = (ModelTensor){"codebook", MODEL_F32, 3, {sets, nodes, detectors}, stack->codebook};
    tensors[3] = (ModelTensor){"shares", MODEL_F32, 3, {sets, classes, nodes}, stack->shares};
    tensors[4] = (ModelTensor){
        "parents", MODEL_U8, 4, {sets, PARENTS, detectors, sizeof(tc_detector)}, stack->parents};
}

static json_t *pack_sets(const tc_finder_info *info) {
    json_auto_t *list = json_array();
    for (const tc_detector_set *set = info->sets; set < info->sets + info->design.sets; set++)
        if (json_array_append_new(list, json_pack("{sb si sb}", "levelled", set->is_levelled,
                                                  "generations", set->generations, "has_map",
                                                  set->has_map)) != 0)
            return NULL;
    return json_incref(list);
}

static json_t *pack_description(const tc_finder *finder) {
    const tc_finder_info *info = &finder->info;
    const tc_finder_design *design = &info->design;
    json_auto_t *classes = model_pack_names(info->classes, info->class_count);
    json_auto_t *sets = pack_sets(info);
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, finder->fingerprint);
    return json_pack("{sO ss? si si si si s{sf sf} sO ss}", "classes", classes, "positive",
                     info->positive >= 0 ? info->classes[info->positive] : NULL, "detector_count",
                     design->detectors, "side", design->side, "span", design->span, "map_side",
                     design->map_side, "window", "level", design->window.level, "width",
                     design->window.width, "sets", sets, "fingerprint", fingerprint);
}

tc_status tc_finder_save(const tc_finder *finder, const char *path) {
    ModelTensor tensors[TENSORS];
    list_tensors(finder, tensors);
    json_auto_t *description = pack_description(finder);
    return model_save(path, kind, description, tensors, TENSORS);
}

static tc_status read_tensors(const Model *model, const tc_finder *finder) {
    ModelTensor tensors[TENSORS];
    list_tensors(finder, tensors);
    for (const ModelTensor *tensor = tensors; tensor < tensors + TENSORS; tensor++) {
        const int *extents = tensor->extents;
        TRY(model_read(model, tensor));
        REQUIRE(tensor->type != MODEL_F32 ||
                    all_finite(tensor->values, (size_t)extents[0] * extents[1] * extents[2]),
                "its %s are not all finite", tensor->name);
    }
    return TC_OK;
}

static tc_status restore_member(const tc_finder *finder, json_t *description, Member member) {
    int is_levelled;
    int generations;
    int has_map;
    TRY(model_unpack(description, "{sb si sb}", "levelled", &is_levelled, "generations",
                     &generations, "has_map", &has_map));
    REQUIRE(generations >= 0 && generations <= MOST_GENERATIONS, "a count is out of range");
    for (int i = 0; i < PARENTS; i++)
        REQUIRE(member.fitness[i] >= 0 && member.fitness[i] < 2, "a fitness is out of range");
    for (int i = 0; i < finder->info.class_count * finder_nodes(finder); i++)
        REQUIRE(member.shares[i] >= 0 && member.shares[i] < 2, "a share is out of range");
    *member.facts =
        (tc_detector_set){member.parents, is_levelled, generations, member.fitness[0], has_map};
    return firings_check_detectors(member.parents, PARENTS * finder->info.design.detectors);
}

static tc_status restore(const Model *model, tc_finder **finder) {
    tc_finder_design design;
    json_t *names;
    json_t *sets;
    const char *fingerprint;
    TRY(model_unpack(model->description, "{so si si si si s{sF sF} so ss}", "classes", &names,
                     "detector_count", &design.detectors, "side", &design.side, "span",
                     &design.span, "map_side", &design.map_side, "window", "level",
                     &design.window.level, "width", &design.window.width, "sets", &sets,
                     "fingerprint", &fingerprint));
    design.sets = (int)json_array_size(sets);
    REQUIRE(design.sets > 0, "it has no set of detectors");
    const char *classes[TC_MOST_FINDER_CLASSES];
    int count;
    TRY(model_unpack_names(names, COUNT_OF(classes), classes, &count));
    TRY(tc_finder_create(&design, classes, count, finder));
    (*finder)->fingerprint = strtoull(fingerprint, NULL, 16);
    const char *positive = json_string_value(json_object_get(model->description, "positive"));
    if (positive)
        TRY(tc_finder_set_positive(*finder, positive));
    TRY(read_tensors(model, *finder));
    for (int i = 0; i < design.sets; i++)
        TRY(restore_member(*finder, json_array_get(sets, i), finder_member(*finder, i)));
    finder_take_stock(*finder);
    return TC_OK;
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

static bool are_alike(const tc_finder_info *one, const tc_finder_info *other) {
    const tc_finder_design *a = &one->design;
    const tc_finder_design *b = &other->design;
    bool is_same = a->sets == b->sets && a->detectors == b->detectors && a->side == b->side &&
                   a->span == b->span && a->map_side == b->map_side &&
                   a->window.level == b->window.level && a->window.width == b->window.width &&
                   one->class_count == other->class_count;
    for (int i = 0; is_same && i < one->class_count; i++)
        is_same = strcmp(one->classes[i], other->classes[i]) == 0;
    return is_same;
}

tc_status tc_finder_resume(tc_finder *finder, const char *path) {
    tc_finder *saved;
    TRY(tc_finder_load(path, &saved));
    const bool is_alike = are_alike(&finder->info, &saved->info);
    if (is_alike) {
        const Member unused = finder->stack;
        finder->stack = saved->stack;
        saved->stack = unused;
        finder->info.sets = finder->stack.facts;
        finder->fingerprint = saved->fingerprint;
        finder_take_stock(finder);
    }
    tc_finder_destroy(saved);
    return is_alike
               ? TC_OK
               : FAIL(TC_BAD_DATA, "%s: the evolution began with other settings or classes", path);
}
