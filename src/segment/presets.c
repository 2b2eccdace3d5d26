#include "segment/presets.h"

#include "core/status.h"

enum {
    MOST_SAMPLES = 1 << 24,
    MOST_COPIES = 64,
    MOST_EPOCHS = 1000,
    MOST_BATCH = 1 << 14
};

const char *const tc_segment_preset_names[] = {[TC_PRESET_ACCURATE] = "accurate",
                                               [TC_PRESET_FAST] = "fast",
                                               [TC_PRESET_PAPER] = "paper",
                                               NULL};

static const Preset PRESETS[] = {
    [TC_PRESET_ACCURATE] = {.plan_bank = bank_plan_accurate,
                            .context = {{1, 2, 4, 7, 11, 16}, {2, 6, 12}, {4, 12}, {16}},
                            .balance = 0.25,
                            .weight_decay = 0.25F,
                            .recipe = {.stages = 3,
                                       .levels = 5,
                                       .fine = {8, 8},
                                       .coarse = {8, 8},
                                       .looks_twice = true,
                                       .samples = 600000,
                                       .copies = 8,
                                       .epochs = 6,
                                       .later_epochs = 6,
                                       .batch = 1024,
                                       .rate = 0.004}},
    [TC_PRESET_FAST] = {.plan_bank = bank_plan_fast,
                        .context = {{2, 5, 9}, {3, 8}, {8}, {16}},
                        .balance = 0.25,
                        .weight_decay = 0.25F,
                        .recipe = {.stages = 2,
                                   .levels = 4,
                                   .fine = {8, 4},
                                   .coarse = {8, 4},
                                   .samples = 300000,
                                   .copies = 4,
                                   .epochs = 6,
                                   .later_epochs = 6,
                                   .batch = 512,
                                   .rate = 0.006}},
    [TC_PRESET_PAPER] = {.plan_bank = bank_plan_paper,
                         .context = {{1, 2, 3, 4, 5, 6, 7},
                                     {1, 2, 3, 4, 5, 6, 7},
                                     {1, 2, 3, 4, 5, 6, 7},
                                     {1, 2, 3, 4, 5, 6, 7}},
                         .is_original = true,
                         .recipe = {.stages = 2,
                                    .levels = 5,
                                    .fine = {10, 20},
                                    .coarse = {24, 24},
                                    .keeps_brightness = true,
                                    .samples = 6000000,
                                    .copies = 1,
                                    .epochs = 15,
                                    .later_epochs = 6,
                                    .batch = 100,
                                    .rate = 0.01}}};

const Preset *preset_of(tc_segment_preset preset) {
    return &PRESETS[preset];
}

tc_segment_recipe tc_segment_recipe_of(tc_segment_preset preset) {
    tc_segment_recipe recipe =
        (unsigned)preset <= TC_PRESET_PAPER ? PRESETS[preset].recipe : (tc_segment_recipe){0};
    recipe.preset = preset;
    recipe.seed = 1;
    return recipe;
}

static tc_status check_range(const char *name, int value, int most) {
    REQUIRE(value >= 1 && value <= most, "%s must be 1 to %d, not %d", name, most, value);
    return TC_OK;
}

tc_status tc_segment_recipe_check(const tc_segment_recipe *recipe) {
    REQUIRE((unsigned)recipe->preset <= TC_PRESET_PAPER, "unknown preset");
    TRY(check_range("stages", recipe->stages, TC_MOST_STAGES));
    TRY(check_range("levels", recipe->levels, TC_MOST_LEVELS));
    TRY(check_range("groups", recipe->fine.groups, TC_MOST_LDNN_SIDE));
    TRY(check_range("groups", recipe->coarse.groups, TC_MOST_LDNN_SIDE));
    TRY(check_range("units", recipe->fine.units, TC_MOST_LDNN_SIDE));
    TRY(check_range("units", recipe->coarse.units, TC_MOST_LDNN_SIDE));
    TRY(check_range("samples", recipe->samples, MOST_SAMPLES));
    TRY(check_range("copies", recipe->copies, MOST_COPIES));
    TRY(check_range("epochs", recipe->epochs, MOST_EPOCHS));
    TRY(check_range("epochs", recipe->later_epochs, MOST_EPOCHS));
    TRY(check_range("batch", recipe->batch, MOST_BATCH));
    REQUIRE(recipe->rate > 0 && recipe->rate <= 1, "the rate must be above 0, and at most 1");
    return TC_OK;
}
