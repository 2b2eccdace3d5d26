#include <criterion/criterion.h>
#include <string.h>

#include "core/random.h"
#include "support/scratch.h"
#include "support/sweep.h"
#include "tercet/segment.h"

enum {
    COUNT = 20,
    SIDE = 24,
    PIXELS = SIDE * SIDE,
    OBJECT = 10
};

static float values[COUNT][3 * PIXELS];
static uint8_t classes[COUNT][PIXELS];
static tc_image images[COUNT];

/* A square on grey, which wraps around the edges. It strays that far from the middle, and is light
 * in the first `lights` pictures and dark in the others. */
static void draw(int stray, int lights) {
    Random random;
    random_seed(&random, 1);
    for (int p = 0; p < COUNT; p++) {
        const int left = (SIDE + OBJECT) / 2 + (int)random_below(&random, stray + 1);
        const int top = (SIDE + OBJECT) / 2 + (int)random_below(&random, stray + 1);
        for (int i = 0; i < PIXELS; i++)
            classes[p][i] = (i % SIDE + left) % SIDE < OBJECT && (i / SIDE + top) % SIDE < OBJECT;
        const float shade = p < lights ? 0.8F : 0.2F;
        for (int i = 0; i < 3 * PIXELS; i++)
            values[p][i] = classes[p][i / 3] ? shade : 0.5F;
        images[p] = (tc_image){SIDE, SIDE, 3, .values = values[p], .classes = classes[p]};
    }
}

static tc_segment_recipe adapted(tc_segment_preset preset, size_t count) {
    tc_segment_recipe recipe = tc_segment_recipe_of(preset);
    ASSERT_OK(tc_segment_recipe_adapt(&recipe, images, count));
    return recipe;
}

Test(adapt, only_many_colour_pictures_that_are_framed_alike_are_given_their_place) {
    draw(2, 0);
    cr_assert(adapted(TC_PRESET_ACCURATE, COUNT).sees_place);
    cr_assert_not(adapted(TC_PRESET_PAPER, COUNT).sees_place);
    cr_assert_not(adapted(TC_PRESET_ACCURATE, 5).sees_place);
    for (int p = 0; p < COUNT; p++)
        images[p].channels = 1;
    cr_assert_not(adapted(TC_PRESET_ACCURATE, COUNT).sees_place);
    draw(SIDE, 0);
    cr_assert_not(adapted(TC_PRESET_ACCURATE, COUNT).sees_place);
}

Test(adapt, scribbles_say_nothing_of_the_framing) {
    draw(2, 0);
    for (int p = 0; p < COUNT; p++)
        memset(classes[p], TC_UNLABELLED, PIXELS / 2);
    cr_assert_not(adapted(TC_PRESET_ACCURATE, COUNT).sees_place);
}

Test(adapt, copies_are_inverted_only_if_framed_objects_come_in_both_shades) {
    draw(2, 3);
    cr_assert(adapted(TC_PRESET_FAST, COUNT).inverts);
    draw(2, 0);
    cr_assert_not(adapted(TC_PRESET_FAST, COUNT).inverts);
    draw(SIDE, 3);
    cr_assert_not(adapted(TC_PRESET_FAST, COUNT).inverts);
}

static tc_status adapt(void *recipe) {
    return tc_segment_recipe_adapt(recipe, images, COUNT);
}

Test(adapt, failed_allocations_are_reported) {
    tc_segment_recipe recipe = tc_segment_recipe_of(TC_PRESET_FAST);
    draw(2, 0);
    SWEEP(.work = adapt, .context = &recipe);
}

/* How many pixels of the first picture a model gets right, after learning from the others. */
static int right_pixels(bool sees_place, bool inverts) {
    tc_segment_recipe recipe = tc_segment_recipe_of(TC_PRESET_FAST);
    recipe.stages = recipe.epochs = 1;
    recipe.batch = 64;
    recipe.rate = 0.05;
    recipe.copies = inverts ? 4 : 1;
    recipe.sees_place = sees_place;
    recipe.inverts = inverts;
    tc_device *device;
    tc_segmenter *segmenter;
    tc_segment_runner *runner;
    uint8_t found[PIXELS];
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    ASSERT_OK(tc_segmenter_create(&recipe, &(tc_legend){.count = 2}, 3, &segmenter));
    ASSERT_OK(tc_segmenter_train(segmenter, device, images + 1, COUNT - 1, NULL));
    ASSERT_OK(tc_segment_runner_create(device, segmenter, &runner));
    ASSERT_OK(tc_segment_whole(runner, images, found, NULL));
    tc_segment_runner_destroy(runner);
    tc_segmenter_destroy(segmenter);
    tc_device_close(device);
    int right = 0;
    for (int i = 0; i < PIXELS; i++)
        right += found[i] == classes[0][i];
    return right;
}

Test(adapt, the_place_finds_an_object_that_cannot_be_seen) {
    draw(0, 0);
    memset(values, 0, sizeof values);
    cr_assert_leq(right_pixels(false, false), PIXELS - OBJECT * OBJECT);
    cr_assert_gt(right_pixels(true, false), PIXELS - OBJECT * OBJECT / 2);
}

Test(adapt, inverted_copies_find_an_object_of_a_new_shade) {
    draw(SIDE, 1);
    cr_assert_lt(right_pixels(false, false), PIXELS - OBJECT * OBJECT / 2);
    cr_assert_gt(right_pixels(false, true), PIXELS - OBJECT * OBJECT / 4);
}
