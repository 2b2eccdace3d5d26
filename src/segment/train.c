/* Training is greedy: fit a classifier, run it over every training picture, and go on. */
#include <math.h>

#include "core/hash.h"
#include "core/memory.h"
#include "segment/fit.h"
#include "segment/spots.h"

enum {
    COPIED_PIXELS = 32 << 20, /* a larger set varies enough by itself, and gets fewer copies */
    FEWEST_SAMPLES = 4096,    /* pixels are drawn more than once to make up this many */
    SPOT_WORDS = sizeof(Spot) / sizeof(float),
    POOL_SHARE_PERCENT = 40 /* of the device's room */
};

static const double FAINTEST = 1e-6; /* a deviation, beside the mean, that is more than rounding */
static const float INVERTED_SHARE = 0.3F; /* of the copies, if the recipe inverts */

typedef struct Training {
    tc_segmenter *segmenter;
    tc_segment_watcher watcher;
    Labels labels;
    Engine *engine;
    Pyramid *pyramids;
    size_t pyramid_count;

    Store store;
    int spot_count, spots_stage;
    Spot *spots;
    int *starts;
    Slice device_spots, pool;
    double work, work_done, work_at_hand;
} Training;

/* Each part of a run has numbers of its own, so that a resumed run draws the same. */
typedef enum Purpose {
    FOR_COPIES,
    FOR_SPOTS,
    FOR_FITTING
} Purpose;

static void seed_for(const Training *training, Purpose purpose, int index, Random *random) {
    random_seed(random, hash_mix(hash_mix(training->segmenter->info.recipe.seed) +
                                 ((uint64_t)purpose << 32) + index));
}

/* `done` is the share of the work at hand. */
static tc_status report_progress(void *context, double done) {
    const Training *training = context;
    const tc_segment_watcher *watcher = &training->watcher;
    const double so_far = training->work_done + done * training->work_at_hand;
    if (watcher->progress && !watcher->progress(watcher->context, so_far / fmax(training->work, 1)))
        return FAIL(TC_CANCELLED, "training was stopped");
    return TC_OK;
}

/* ---- The pictures ---- */

static tc_status lay_out_pyramids(Training *training) {
    Labels *labels = &training->labels;
    const int most_copies = training->segmenter->info.recipe.copies;
    double pixels = 0;
    uint64_t floats = 0;
    int widest = 0;
    for (const tc_image *image = labels->images; image < labels->images + labels->count; image++) {
        pixels += (double)image->width * image->height;
        floats += pyramid_floats(training->segmenter, image->width, image->height);
        widest = larger(widest, image->width);
    }
    labels->copies = (int)fmin(fmax(COPIED_PIXELS / pixels, 2), most_copies);
    training->pyramid_count = labels->count * labels->copies;
    TRY(ALLOCATE(training->pyramids, training->pyramid_count));
    TRY(engine_reserve(training->engine, floats * labels->copies, widest));
    for (size_t p = 0; p < training->pyramid_count; p++) {
        const tc_image *image = &labels->images[p / labels->copies];
        training->pyramids[p] = pyramid_new(training->engine, image->width, image->height);
    }
    return TC_OK;
}

static void learn_tones(Training *training) {
    const Labels *labels = &training->labels;
    double sum = 0;
    double squares = 0;
    double least = INFINITY;
    for (size_t i = 0; i < labels->count; i++) {
        const Tone tone = training->pyramids[i * labels->copies].tone;
        sum += tone.mean;
        squares += tone.mean * tone.mean + tone.deviation * tone.deviation;
        least = tone.deviation > FAINTEST * fabs(tone.mean) ? fmin(least, tone.deviation) : least;
    }
    tc_segmenter *segmenter = training->segmenter;
    segmenter->mean = sum / (double)labels->count;
    const double variance = squares / (double)labels->count - pow(segmenter->mean, 2);
    segmenter->deviation =
        fmax(sqrt(fmax(variance, 0)), FAINTEST * fmax(fabs(segmenter->mean), FAINTEST));
    segmenter->least_deviation = fmin(least, segmenter->deviation) / 4;
}

/* Stacks drift in focus, noise and contrast from the slices that were labelled. */
static Variations choose_variations(const tc_segmenter *segmenter, Random *random) {
    const tc_segment_recipe *recipe = &segmenter->info.recipe;
    const float freedom = recipe->keeps_brightness ? 0.1F : 1;
    const float unit = segmenter->preset->is_original ? (float)segmenter->deviation : 1;
    const float sharpening = random_between(random, -0.45F, 1.5F);
    const float noise = random_between(random, 0, 0.35F);
    /* Both add to the spread that a picture is divided by. */
    const float added = hypotf(1 + 0.25F * sharpening, noise);
    const float gain = 1 + freedom * (random_between(random, 0.85F, 1.15F) / added - 1);
    Variations variations = UNVARIED;
    for (int channel = 0; channel < segmenter->info.channels; channel++) {
        const float saturation = channel ? 1 + freedom * random_between(random, -0.6F, 0.6F) : 1;
        variations.of[channel].gain = gain * saturation;
        variations.of[channel].offset = unit * freedom * random_between(random, -0.3F, 0.3F);
    }
    for (int place = segmenter->info.channels; place < segmenter->picture_planes; place++) {
        variations.of[place].gain = random_between(random, 0.8F, 1.2F);
        variations.of[place].offset = random_between(random, -0.1F, 0.1F);
    }
    Variation *brightness = &variations.of[0];
    if (recipe->inverts && random_between(random, 0, 1) < INVERTED_SHARE)
        brightness->gain = -brightness->gain;
    brightness->fine = sharpening * random_between(random, 0, 1.5F);
    brightness->coarse = sharpening * random_between(random, 0, 1);
    brightness->noise = unit * noise / added;
    brightness->key = (int)(random_word(random) >> 1);
    return variations;
}

static tc_status load_pictures(Training *training) {
    tc_segmenter *segmenter = training->segmenter;
    Labels *labels = &training->labels;
    uint64_t hash = 0;
    TRY(labels_count(labels, &hash));
    TRY(lay_out_pyramids(training));
    for (size_t i = 0; i < labels->count; i++) {
        TRY(pyramid_load(training->engine, &labels->images[i],
                         &training->pyramids[i * labels->copies], &hash));
        TRY(report_progress(training, 0));
    }
    if (segmenter->info.fitted > 0 && hash != segmenter->fingerprint)
        return FAIL(TC_BAD_DATA, "the pictures or labels are not those that training began with");
    segmenter->fingerprint = hash;
    learn_tones(training);

    Random random;
    seed_for(training, FOR_COPIES, 0, &random);
    for (size_t p = 0; p < training->pyramid_count; p++) {
        Pyramid *pyramid = &training->pyramids[p];
        const size_t copy = p % labels->copies;
        const Variations variations = choose_variations(segmenter, &random);
        TRY(copy == 0
                ? pyramid_standardise(training->engine, pyramid)
                : pyramid_vary(training->engine, pyramid - copy, &variations, copy % 2, pyramid));
        TRY(report_progress(training, 0));
    }
    return TC_OK;
}

/* ---- The samples ---- */

/* A coarse level has fewer pixels to learn from. */
static int samples_at(const Training *training, int level, int most) {
    const uint64_t pixels = training->labels.labelled * training->labels.copies >> 2 * level;
    const int share = training->segmenter->preset->is_original ? most : most >> (level + 1) / 2;
    return smaller(most, larger(pixels < (uint64_t)share ? (int)pixels : share, FEWEST_SAMPLES));
}

static tc_status make_pool(Training *training) {
    const tc_segmenter *segmenter = training->segmenter;
    const tc_device *device = training->engine->device;
    int pitch = 0;
    for (int i = 0; i < segmenter->info.classifiers; i++)
        pitch = larger(pitch, ldnn_sample_pitch(device, segmenter->classifiers[i].net.inputs));

    /* A spot is held twice on the host while it is drawn, and once on the device. */
    const double room = (double)training->engine->room * POOL_SHARE_PERCENT / 100;
    const double fitting = fmin(room / (pitch + 3 * SPOT_WORDS),
                                (double)device->traits.largest_buffer / sizeof(float) / pitch);
    const int wanted = samples_at(training, 0, segmenter->info.recipe.samples);
    if (fitting < smaller(wanted, FEWEST_SAMPLES))
        return FAIL(TC_OUT_OF_MEMORY, "%s has too little memory to train this model",
                    device->info.id);
    training->spot_count = (int)fmin(wanted, fitting);
    if (training->spot_count < wanted)
        listener_tell(training->watcher.listener, "the memory holds %d samples of the %d wanted",
                      training->spot_count, wanted);

    TRY(ALLOCATE(training->spots, training->spot_count));
    TRY(ALLOCATE(training->starts, training->pyramid_count + 1));
    training->device_spots =
        store_floats(&training->store, (size_t)training->spot_count * SPOT_WORDS);
    training->pool = store_floats(&training->store, (size_t)training->spot_count * pitch);
    return training->store.status;
}

/* Each stage has new spots: at those that the last one learnt from, its answers are too good. */
static tc_status fill_pool(Training *training, int index, Pool pool) {
    const int stage = training->segmenter->classifiers[index].stage;
    if (stage != training->spots_stage) {
        Random random;
        seed_for(training, FOR_SPOTS, stage, &random);
        TRY(spots_draw(&training->labels, &random, training->spot_count, training->spots,
                       training->starts));
        TRY(slice_write(training->device_spots, training->spots,
                        (size_t)training->spot_count * SPOT_WORDS));
        training->spots_stage = stage;
    }
    for (size_t p = 0; p < training->pyramid_count; p++) {
        const int first = training->starts[p];
        const SpotList list = {training->spots + first,
                               slice_after(training->device_spots, (size_t)first * SPOT_WORDS),
                               training->starts[p + 1] - first};
        TRY(pyramid_sample(training->engine, &training->pyramids[p], index, list, pool));
        TRY(report_progress(training, 0));
    }
    return engine_run(training->engine);
}

/* ---- The run ---- */

static double work_of(const Training *training, int index) {
    const Classifier *classifier = &training->segmenter->classifiers[index];
    return (double)classifier_weight_count(classifier) *
           samples_at(training, classifier->level, training->spot_count);
}

static tc_status fit_next(Training *training) {
    tc_segmenter *segmenter = training->segmenter;
    const int index = segmenter->info.fitted;
    Classifier *classifier = &segmenter->classifiers[index];
    Random random;
    seed_for(training, FOR_FITTING, index, &random);
    const Fit fit = {.device = training->engine->device,
                     .segmenter = segmenter,
                     .pool = {training->pool,
                              samples_at(training, classifier->level, training->spot_count),
                              classifier->net.inputs},
                     .random = &random,
                     .progress = report_progress,
                     .context = training};
    training->work_at_hand = work_of(training, index);
    TRY(fill_pool(training, index, fit.pool));
    tc_fitting fitting;
    TRY(fit_classifier(&fit, classifier, &fitting));
    segmenter->info.fitted++;
    training->work_done += training->work_at_hand;
    if (training->watcher.fitted)
        TRY(training->watcher.fitted(training->watcher.context, &fitting));
    return engine_adopt(training->engine, index);
}

static tc_status train(Training *training, tc_device *device) {
    const tc_segmenter_info *info = &training->segmenter->info;
    TRY(engine_create(device, training->segmenter, &training->engine));
    TRY(load_pictures(training));
    TRY(make_pool(training));
    for (int i = info->fitted; i < info->classifiers; i++)
        training->work += work_of(training, i);
    for (int i = 0; info->fitted < info->classifiers; i++) {
        if (i == info->fitted)
            TRY(fit_next(training));
        for (size_t p = 0; i + 1 < info->classifiers && p < training->pyramid_count; p++) {
            TRY(pyramid_classify(training->engine, &training->pyramids[p], i));
            TRY(report_progress(training, 0));
        }
    }
    return TC_OK;
}

tc_status tc_segmenter_train(tc_segmenter *segmenter, tc_device *device, const tc_image *images,
                             size_t count, const tc_segment_watcher *watcher) {
    REQUIRE(segmenter && device, "training needs a segmenter and a device");
    TRY(image_check_labelled(images, count));
    Training training = {.segmenter = segmenter,
                         .watcher = watcher ? *watcher : (tc_segment_watcher){0},
                         .labels = {.segmenter = segmenter, .images = images, .count = count},
                         .store = {.device = device},
                         .spots_stage = -1};
    const tc_status status = train(&training, device);
    engine_destroy(training.engine);
    store_release(&training.store);
    memory_free(training.pyramids);
    memory_free(training.spots);
    memory_free(training.starts);
    return status;
}
