/* A segmenter as a model file; docs/formats.md lists the keys. */
#include <stdio.h>
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "model/model.h"
#include "segment/segmenter.h"

static const char kind[] = "segmenter";

typedef char TensorName[48];

static ModelTensor weights_tensor(const Classifier *classifier, TensorName name) {
    snprintf(name, sizeof(TensorName), "stage%d.level%d", classifier->stage, classifier->level);
    const Ldnn net = classifier->net;
    return (ModelTensor){
        name, MODEL_F32, 4, {net.inputs, net.heads, net.units, net.groups}, classifier->weights};
}

static json_t *pack_recipe(const tc_segment_recipe *r) {
    return json_pack("{ss si si s[ii] s[ii] sb sb si si si si si sf sb sI sb sb}", "preset",
                     tc_segment_preset_names[r->preset], "stages", r->stages, "levels", r->levels,
                     "fine", r->fine.groups, r->fine.units, "coarse", r->coarse.groups,
                     r->coarse.units, "keeps_brightness", r->keeps_brightness, "looks_twice",
                     r->looks_twice, "samples", r->samples, "copies", r->copies, "epochs",
                     r->epochs, "later_epochs", r->later_epochs, "batch", r->batch, "rate", r->rate,
                     "uses_shards", r->uses_shards, "seed", (json_int_t)r->seed, "sees_place",
                     r->sees_place, "inverts", r->inverts);
}

/* All that is settled before training. */
static json_t *pack_settings(const tc_segmenter_info *info) {
    const tc_legend *legend = &info->legend;
    json_auto_t *values = json_array();
    for (int i = 0; i < legend->count; i++)
        if (json_array_append_new(values, json_integer(legend->values[i])) != 0)
            return NULL;
    return json_pack("{so si s{sO so so}}", "recipe", pack_recipe(&info->recipe), "channels",
                     info->channels, "legend", "values", values, "rest",
                     legend->has_rest ? json_integer(legend->rest) : json_null(), "ignored",
                     legend->ignores ? json_integer(legend->ignored) : json_null());
}

tc_status tc_segmenter_save(const tc_segmenter *segmenter, const char *path) {
    TensorName names[MOST_CLASSIFIERS];
    ModelTensor tensors[MOST_CLASSIFIERS];
    for (int i = 0; i < segmenter->info.fitted; i++)
        tensors[i] = weights_tensor(&segmenter->classifiers[i], names[i]);
    json_auto_t *description = pack_settings(&segmenter->info);
    json_t *learnt =
        json_pack("{si s{sf sf sf} sI}", "fitted", segmenter->info.fitted, "brightness", "mean",
                  segmenter->mean, "deviation", segmenter->deviation, "least_deviation",
                  segmenter->least_deviation, "fingerprint", (json_int_t)segmenter->fingerprint);
    if (json_object_update_new(description, learnt) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    return model_save(path, kind, description, tensors, segmenter->info.fitted);
}

static tc_status unpack_recipe(json_t *description, tc_segment_recipe *r) {
    const char *preset;
    int keeps_brightness;
    int looks_twice;
    int uses_shards;
    int sees_place = false;
    int inverts = false;
    json_int_t seed;
    TRY(model_unpack(description, "{s{ss si si s[ii] s[ii] sb sb si si si si si sF sb sI s?b s?b}}",
                     "recipe", "preset", &preset, "stages", &r->stages, "levels", &r->levels,
                     "fine", &r->fine.groups, &r->fine.units, "coarse", &r->coarse.groups,
                     &r->coarse.units, "keeps_brightness", &keeps_brightness, "looks_twice",
                     &looks_twice, "samples", &r->samples, "copies", &r->copies, "epochs",
                     &r->epochs, "later_epochs", &r->later_epochs, "batch", &r->batch, "rate",
                     &r->rate, "uses_shards", &uses_shards, "seed", &seed, "sees_place",
                     &sees_place, "inverts", &inverts));
    r->keeps_brightness = keeps_brightness;
    r->looks_twice = looks_twice;
    r->uses_shards = uses_shards;
    r->sees_place = sees_place;
    r->inverts = inverts;
    r->seed = (uint64_t)seed;
    while (tc_segment_preset_names[r->preset] &&
           strcmp(tc_segment_preset_names[r->preset], preset) != 0)
        r->preset++;
    return TC_OK;
}

static tc_status unpack_legend(json_t *description, tc_legend *legend) {
    json_t *values;
    json_t *ignored;
    json_t *rest;
    TRY(model_unpack(description, "{s{so so so}}", "legend", "values", &values, "rest", &rest,
                     "ignored", &ignored));
    *legend = (tc_legend){.count = (int)json_array_size(values),
                          .has_rest = json_is_integer(rest),
                          .rest = (int)json_integer_value(rest),
                          .ignores = json_is_integer(ignored),
                          .ignored = (int)json_integer_value(ignored)};
    TRY(legend_check(legend));
    for (int i = 0; i < legend->count; i++)
        TRY(model_unpack(json_array_get(values, i), "i", &legend->values[i]));
    return TC_OK;
}

static tc_status restore(const Model *model, tc_segmenter **segmenter) {
    tc_segment_recipe recipe = {0};
    tc_legend legend;
    int channels;
    TRY(unpack_recipe(model->description, &recipe));
    TRY(unpack_legend(model->description, &legend));
    TRY(model_unpack(model->description, "{si}", "channels", &channels));
    TRY(tc_segmenter_create(&recipe, &legend, channels, segmenter));

    tc_segmenter *made = *segmenter;
    json_int_t fingerprint;
    TRY(model_unpack(model->description, "{si s{sF sF sF} sI}", "fitted", &made->info.fitted,
                     "brightness", "mean", &made->mean, "deviation", &made->deviation,
                     "least_deviation", &made->least_deviation, "fingerprint", &fingerprint));
    made->fingerprint = (uint64_t)fingerprint;
    REQUIRE(made->info.fitted >= 0 && made->info.fitted <= made->info.classifiers &&
                made->deviation > 0 && made->least_deviation > 0,
            "its figures are out of range");
    for (int i = 0; i < made->info.fitted; i++) {
        TensorName name;
        const ModelTensor tensor = weights_tensor(&made->classifiers[i], name);
        TRY(model_read(model, &tensor));
        REQUIRE(all_finite(tensor.values, classifier_weight_count(&made->classifiers[i])),
                "a weight of %s is not finite", name);
    }
    return TC_OK;
}

static tc_status restore_whole(const Model *model, void *place) {
    return segmenter_keep_if_ok(restore(model, place), place);
}

static const ModelKind stored_segmenter = {kind, "segmenter", restore_whole};

tc_status tc_segmenter_load(const char *path, tc_segmenter **segmenter) {
    return model_restore_file(&stored_segmenter, path, segmenter);
}

tc_status tc_segmenter_decode(const void *bytes, size_t size, tc_segmenter **segmenter) {
    return model_restore_bytes(&stored_segmenter, bytes, size, segmenter);
}

tc_status tc_segmenter_resume(tc_segmenter *segmenter, const char *path) {
    tc_segmenter *saved;
    TRY(tc_segmenter_load(path, &saved));
    json_auto_t *ours = pack_settings(&segmenter->info);
    json_auto_t *theirs = pack_settings(&saved->info);
    const bool is_same = json_equal(ours, theirs);
    if (is_same) {
        const tc_segmenter untrained = *segmenter;
        *segmenter = *saved;
        *saved = untrained;
    }
    tc_segmenter_destroy(saved);
    if (!ours || !theirs)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    return is_same ? TC_OK
                   : FAIL(TC_BAD_DATA, "%s: was trained with other settings or classes", path);
}
