#include "segment/segmenter.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "ops/ldnn.h"

enum {
    MOST_WEIGHTS = 1 << 26
};

int classifier_context_count(const tc_segmenter *segmenter, const Classifier *classifier) {
    if (classifier->level > 0)
        return classifier->level;
    return classifier->stage > 0 ? segmenter->info.recipe.levels : 0;
}

int classifier_inputs(const tc_segmenter *segmenter, const Classifier *classifier, const Bank *bank,
                      int *offsets) {
    int count = bank->feature_count;
    if (offsets)
        memcpy(offsets, bank->features, count * sizeof *offsets);
    const int maps = classifier_context_count(segmenter, classifier);
    for (int plane = 0; plane < maps * segmenter->heads; plane++) {
        const int doublings = classifier->level > 0 ? 0 : plane / segmenter->heads;
        count += bank_star(bank->spacing, bank->planes + 1 + plane,
                           segmenter->preset->context[smaller(doublings, PRESET_STARS - 1)],
                           offsets ? offsets + count : NULL);
    }
    if (offsets)
        offsets[count] = bank->planes * bank->spacing.stride;
    return count + 1;
}

size_t classifier_weight_count(const Classifier *classifier) {
    return (size_t)classifier->net.inputs * ldnn_unit_count(classifier->net);
}

void segmenter_plan_bank(const tc_segmenter *segmenter, Spacing spacing, Bank *bank) {
    memset(bank, 0, sizeof *bank);
    bank->spacing = spacing;
    bank->channels = segmenter->info.channels;
    bank->planes = segmenter->picture_planes;
    segmenter->preset->plan_bank(bank);
    for (int place = bank->channels; place < segmenter->picture_planes; place++)
        bank->features[bank->feature_count++] = place * spacing.stride;
}

tc_status legend_check(const tc_legend *legend) {
    REQUIRE(legend->count >= 2 && legend->count <= TC_MOST_MASK_CLASSES,
            "there must be 2 to %d classes", TC_MOST_MASK_CLASSES);
    REQUIRE(legend->rest >= 0 && legend->rest < legend->count, "the rest must be of a class");
    return TC_OK;
}

static tc_status lay_out(tc_segmenter *segmenter) {
    tc_segmenter_info *info = &segmenter->info;
    const tc_segment_recipe *recipe = &info->recipe;
    AUTO_FREE Bank *bank = NULL;
    TRY(ALLOCATE(bank, 1));
    segmenter_plan_bank(segmenter, (Spacing){0}, bank);
    info->features = bank->feature_count;
    info->classifiers = (recipe->stages - 1) * recipe->levels + 1;
    size_t total = 0;
    for (int i = 0; i < info->classifiers; i++) {
        Classifier *classifier = &segmenter->classifiers[i];
        classifier->stage = i / recipe->levels;
        classifier->level = i % recipe->levels;
        classifier->drops = segmenter->preset->is_original && classifier->level > 0;
        const tc_ldnn_size size = classifier->level > 0 ? recipe->coarse : recipe->fine;
        classifier->net = (Ldnn){classifier_inputs(segmenter, classifier, bank, NULL),
                                 segmenter->heads, size.groups, size.units};
        const size_t weights = classifier_weight_count(classifier);
        total += weights;
        if (total > MOST_WEIGHTS)
            return FAIL(TC_TOO_LARGE, "the model would have more than %d weights", MOST_WEIGHTS);
        TRY(ALLOCATE(classifier->weights, weights));
        info->work += ldexp((double)weights, recipe->looks_twice - 2 * classifier->level);
        info->training_work += 2. * (double)weights * recipe->samples * recipe->epochs;
    }
    return TC_OK;
}

tc_status segmenter_keep_if_ok(tc_status status, tc_segmenter **segmenter) {
    if (status != TC_OK) {
        tc_segmenter_destroy(*segmenter);
        *segmenter = NULL;
    }
    return status;
}

tc_status tc_segmenter_create(const tc_segment_recipe *recipe, const tc_legend *legend,
                              int channels, tc_segmenter **segmenter) {
    *segmenter = NULL;
    TRY(tc_segment_recipe_check(recipe));
    TRY(legend_check(legend));
    REQUIRE(channels == 1 || channels == COLOUR_CHANNELS, "pictures have 1 or 3 channels");
    TRY(ALLOCATE(*segmenter, 1));
    tc_segmenter *made = *segmenter;
    made->preset = preset_of(recipe->preset);
    made->heads = legend->count == 2 ? 1 : legend->count;
    made->deviation = made->least_deviation = 1;
    made->info = (tc_segmenter_info){
        .recipe = *recipe, .legend = *legend, .channels = made->preset->is_original ? 1 : channels};
    made->picture_planes = made->info.channels + (recipe->sees_place ? PLACE_PLANES : 0);
    made->info.recipe.looks_twice &= recipe->copies > 1; /* or else it has seen no mirror image */
    if (recipe->stages == 1)
        made->info.recipe.levels = 1; /* nothing would read the others */
    return segmenter_keep_if_ok(lay_out(made), segmenter);
}

void tc_segmenter_destroy(tc_segmenter *segmenter) {
    for (int i = 0; segmenter && i < segmenter->info.classifiers; i++)
        memory_free(segmenter->classifiers[i].weights);
    memory_free(segmenter);
}

const tc_segmenter_info *tc_segmenter_describe(const tc_segmenter *segmenter) {
    return &segmenter->info;
}
