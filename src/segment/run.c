/* Prediction. */
#include <string.h>

#include "core/memory.h"
#include "segment/pyramid.h"

struct tc_segment_runner {
    Engine *engine;
};

tc_status tc_segment_runner_create(tc_device *device, const tc_segmenter *segmenter,
                                   tc_segment_runner **runner) {
    *runner = NULL;
    REQUIRE(device && segmenter, "a runner needs a device and a segmenter");
    if (segmenter->info.fitted < segmenter->info.classifiers)
        return FAIL(TC_BAD_DATA, "the model's training stopped after %d of its %d classifiers",
                    segmenter->info.fitted, segmenter->info.classifiers);
    TRY(ALLOCATE(*runner, 1));
    const tc_status status = engine_create(device, segmenter, &(*runner)->engine);
    if (status != TC_OK) {
        tc_segment_runner_destroy(*runner);
        *runner = NULL;
    }
    return status;
}

void tc_segment_runner_destroy(tc_segment_runner *runner) {
    if (runner)
        engine_destroy(runner->engine);
    memory_free(runner);
}

const tc_segmenter_info *tc_segment_runner_describe(const tc_segment_runner *runner) {
    return &runner->engine->segmenter->info;
}

/* Each head has answered for its class against the rest, so the answers are scaled to sum to 1. */
static void decide_among_many(float *probabilities, int heads, size_t count, uint8_t *classes) {
    const float least = 1e-9F;
    for (size_t i = 0; i < count; i++) {
        float *own = probabilities + i;
        float sum = 0;
        int best = 0;
        for (int head = 0; head < heads; head++) {
            sum += own[head * count] + least;
            best = own[head * count] > own[best * count] ? head : best;
        }
        for (int head = 0; head < heads; head++)
            own[head * count] = (own[head * count] + least) / sum;
        classes[i] = (uint8_t)best;
    }
}

static void decide(float *probabilities, int heads, size_t count, uint8_t *classes) {
    if (heads > 1)
        decide_among_many(probabilities, heads, count, classes);
    for (size_t i = 0; heads == 1 && i < count; i++)
        classes[i] = probabilities[i] > 0.5F;
}

static void average_with_mirrored(float *values, const float *mirrored, int width, int rows) {
    for (int y = 0; y < rows; y++, values += width, mirrored += width)
        for (int x = 0; x < width; x++)
            values[x] = (values[x] + mirrored[width - 1 - x]) / 2;
}

/* The second of two looks is at the mirror image. */
static tc_status deliver(Engine *engine, const Sheet *answers, int looks, int strip_rows,
                         tc_status (*take)(void *, const tc_answer *), void *context) {
    const size_t most = (size_t)strip_rows * answers->width;
    AUTO_FREE float *probabilities = NULL;
    AUTO_FREE float *mirrored = NULL;
    AUTO_FREE uint8_t *classes = NULL;
    TRY(ALLOCATE(probabilities, answers->count * most));
    TRY(ALLOCATE(mirrored, (looks - 1) * most));
    TRY(ALLOCATE(classes, most));
    for (int top = 0; top < answers->height; top += strip_rows) {
        const int rows = smaller(strip_rows, answers->height - top);
        const size_t count = (size_t)rows * answers->width;
        for (int head = 0; head < answers->count; head++) {
            float *own = probabilities + head * count;
            TRY(depot_read(&engine->depot, sheet_range(answers[0], head, 1), top, rows, own));
            if (looks == 2) {
                TRY(depot_read(&engine->depot, sheet_range(answers[1], head, 1), top, rows,
                               mirrored));
                average_with_mirrored(own, mirrored, answers->width, rows);
            }
        }
        decide(probabilities, answers->count, count, classes);
        TRY(take(context, &(tc_answer){top, rows, classes, probabilities}));
    }
    return TC_OK;
}

tc_status tc_segment(tc_segment_runner *runner, const tc_image *image,
                     tc_status (*take)(void *context, const tc_answer *answer), void *context) {
    REQUIRE(runner && take, "tc_segment needs a runner, and a function to take the answer");
    TRY(image_check(image));
    Engine *engine = runner->engine;
    const tc_segmenter *segmenter = engine->segmenter;
    const int looks = segmenter->info.recipe.looks_twice ? 2 : 1;
    TRY(engine_reserve(engine, looks * pyramid_floats(segmenter, image->width, image->height),
                       image->width));
    Pyramid pyramids[2] = {pyramid_new(engine, image->width, image->height)};
    TRY(pyramid_load(engine, image, &pyramids[0], NULL));
    TRY(pyramid_standardise(engine, &pyramids[0]));
    if (looks == 2) {
        pyramids[1] = pyramid_new(engine, image->width, image->height);
        TRY(pyramid_vary(engine, &pyramids[0], &UNVARIED, true, &pyramids[1]));
    }
    Sheet answers[2];
    for (int look = 0; look < looks; look++) {
        for (int i = 0; i < segmenter->info.classifiers; i++)
            TRY(pyramid_classify(engine, &pyramids[look], i));
        answers[look] =
            pyramid_answers(segmenter, &pyramids[look], segmenter->info.recipe.stages - 1, 0);
    }
    TRY(engine_run(engine));
    return deliver(engine, answers, looks, image_strip_rows(image), take, context);
}

typedef struct Whole {
    const tc_image *image;
    int heads;
    uint8_t *classes;
    float *probabilities;
} Whole;

static tc_status gather(void *context, const tc_answer *answer) {
    const Whole *whole = context;
    const size_t width = whole->image->width;
    const size_t first = answer->first_row * width;
    const size_t count = answer->rows * width;
    if (whole->classes)
        memcpy(whole->classes + first, answer->classes, count);
    for (int head = 0; whole->probabilities && head < whole->heads; head++)
        memcpy(whole->probabilities + head * width * whole->image->height + first,
               answer->probabilities + head * count, count * sizeof(float));
    return TC_OK;
}

tc_status tc_segment_whole(tc_segment_runner *runner, const tc_image *image, uint8_t *classes,
                           float *probabilities) {
    REQUIRE(runner, "tc_segment_whole needs a runner");
    Whole whole = {.image = image, .heads = runner->engine->segmenter->heads};
    whole.classes = classes;
    whole.probabilities = probabilities;
    return tc_segment(runner, image, gather, &whole);
}
