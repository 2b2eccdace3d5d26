/* A training set of files: what its masks hold, and its labelled slices as tc_images. */
#include "core/memory.h"
#include "masks/reader.h"

typedef struct LabelledFrame {
    struct Set *set;
    size_t pair;
    int frame;
} LabelledFrame;

/* Which value a colour stands for, and a mask in which it does. */
typedef struct Paint {
    int colour, value;
    const char *mask;
} Paint;

typedef struct Set {
    tc_mask_set summary; /* first, so that each is a pointer to the other */
    const tc_pairs *pairs;
    const tc_segment_recipe *recipe;
    PictureReader picture;
    MaskReader mask;
    LabelledFrame *frames;
    tc_image *images;
    size_t capacity;

    Tally all;
    bool mixes_ons;
    size_t blank_slices;
    Paint paints[TALLY_MOST_VALUES];
    int paint_count;
} Set;

static tc_status read_pixels(void *context, int first_row, int rows, float *values) {
    const LabelledFrame *own = context;
    Set *set = own->set;
    TRY(picture_reader_open(&set->picture, set->pairs->pictures[own->pair], (tc_listener){0}));
    const tc_image *image = &set->images[own - set->frames];
    const tc_picture_info *info = set->picture.info;
    if (info->width != image->width || info->channels != image->channels)
        return FAIL(TC_BAD_DATA, "%s: has changed since it was first read", image->name);
    return picture_reader_read(&set->picture, set->recipe, own->frame, first_row, rows, values);
}

static tc_status read_classes(void *context, int first_row, int rows, uint8_t *classes) {
    const LabelledFrame *own = context;
    Set *set = own->set;
    TRY(mask_reader_open(&set->mask, set->pairs->masks[own->pair]));
    if (set->mask.info->width != set->images[own - set->frames].width)
        return FAIL(TC_BAD_DATA, "%s: has changed since it was first read", set->mask.path);
    return mask_reader_classes(&set->mask, &set->summary.legend, own->frame, first_row, rows,
                               classes);
}

static tc_status add_frame(Set *set, size_t pair, int frame) {
    tc_mask_set *summary = &set->summary;
    if (summary->count == set->capacity) {
        const size_t capacity = 2 * set->capacity + 16;
        LabelledFrame *frames = memory_resized(set->frames, capacity, sizeof *frames);
        set->frames = frames ? frames : set->frames;
        tc_image *images = frames ? memory_resized(set->images, capacity, sizeof *images) : NULL;
        if (!images)
            return TC_OUT_OF_MEMORY;
        set->images = images;
        set->capacity = capacity;
    }
    const tc_picture_info *info = set->picture.info;
    set->frames[summary->count] = (LabelledFrame){set, pair, frame};
    set->images[summary->count++] = (tc_image){.width = info->width,
                                               .height = info->height,
                                               .channels = info->channels,
                                               .read = read_pixels,
                                               .read_classes = read_classes,
                                               .name = set->picture.path};
    summary->channels = info->channels > summary->channels ? info->channels : summary->channels;
    summary->is_ct |= info->units == TC_UNITS_HOUNSFIELD;
    return TC_OK;
}

/* The values that options name are counted however many others there are. */
static Tally new_tally(const tc_legend *legend) {
    Tally tally = {0};
    if (legend->ignores)
        tally_add(&tally, (Sighting){.value = legend->ignored});
    if (legend->has_rest)
        tally_add(&tally, (Sighting){.value = legend->values[1 - legend->rest]});
    return tally;
}

/* Programs that shrink PNG files renumber their palettes, which would swap the classes. */
static tc_status check_palette(Set *set, const Sighting *places, int count) {
    int colours[TALLY_MOST_VALUES];
    TRY(mask_colours_at(set->mask.path, places, count, colours));
    const int known = set->paint_count;
    for (int i = 0; i < count; i++) {
        const Paint own = {colours[i], places[i].value, set->mask.path};
        bool is_known = false;
        const Paint *other = NULL;
        for (const Paint *paint = set->paints; paint < set->paints + known; paint++) {
            const bool agrees = paint->value == own.value ||
                                (value_means_on(paint->value) && value_means_on(own.value));
            is_known |= paint->colour == own.colour && agrees;
            if (paint->colour == own.colour && !agrees)
                other = paint;
        }
        if (other && !is_known)
            return FAIL(TC_BAD_DATA,
                        "one colour has the value %s in %s and %s in %s; save the masks with one "
                        "palette, or without",
                        tc_mask_value_name(other->value).text, other->mask,
                        tc_mask_value_name(own.value).text, own.mask);
        if (!is_known && set->paint_count < TALLY_MOST_VALUES)
            set->paints[set->paint_count++] = own;
    }
    return TC_OK;
}

static tc_status survey_pair(Set *set, size_t pair, const tc_mask_options *options) {
    const tc_legend *legend = &set->summary.legend;
    TRY(pair_open(&set->picture, set->pairs->pictures[pair], &set->mask, set->pairs->masks[pair],
                  options->listener));
    Tally file = {0};
    for (int frame = 0; frame < set->mask.info->frames; frame++) {
        Tally tally = new_tally(legend);
        TRY(mask_reader_tally(&set->mask, frame, &tally));
        if (mask_is_unlabelled(&set->mask, &tally, legend, options)) {
            set->blank_slices++;
            continue;
        }
        TRY(add_frame(set, pair, frame));
        set->all.others += tally.others;
        for (const Sighting *seen = tally.values; seen < tally.values + tally.count; seen++)
            if (legend->ignores && seen->value == legend->ignored) {
                set->summary.unlabelled += seen->pixels;
            } else if (seen->pixels) {
                tally_add(&set->all, *seen);
                tally_add(&file, *seen);
            }
    }
    int ons = 0;
    for (int i = 0; i < file.count; i++)
        ons += value_means_on(file.values[i].value);
    set->mixes_ons |= ons > 1;
    return set->pairs->count > 1 ? check_palette(set, file.values, file.count) : TC_OK;
}

static tc_status survey(Set *set, const tc_mask_options *options) {
    tc_mask_set *summary = &set->summary;
    TRY(legend_begin(options, &summary->legend));
    set->all = new_tally(&summary->legend);
    for (size_t pair = 0; pair < set->pairs->count; pair++)
        TRY(survey_pair(set, pair, options));
    if (set->blank_slices)
        listener_tell(options->listener,
                      "left out as unlabelled: %zu of %zu slices, whose masks are blank",
                      set->blank_slices, set->blank_slices + summary->count);
    const tc_status status = legend_finish(&set->all, set->mixes_ons, &summary->legend);
    if (status != TC_OK)
        return FAIL(TC_BAD_DATA, "%s%s: %s", set->pairs->masks[0],
                    set->pairs->count > 1 ? " and the other masks" : "", tc_error_message());
    for (const int *value = summary->legend.values;
         value < summary->legend.values + summary->legend.count; value++)
        if (*value < 0 || (*value > UINT16_MAX && *value < TC_COLOUR))
            return FAIL(TC_BAD_DATA, "%s: a class's value is 0 to %d, so %d can only be ignored",
                        set->pairs->masks[0], UINT16_MAX, *value);
    for (const Sighting *seen = set->all.values; seen < set->all.values + set->all.count; seen++)
        if (seen->pixels)
            summary->pixels[legend_class_of(&summary->legend, seen->value)] += seen->pixels;
    summary->pixels[summary->legend.rest] += set->all.others;
    for (size_t i = 0; i < summary->count; i++)
        set->images[i].context = &set->frames[i];
    return TC_OK;
}

tc_status tc_mask_set_open(const tc_pairs *pairs, const tc_mask_options *options,
                           tc_mask_set **set) {
    *set = NULL;
    REQUIRE(pairs && pairs->count > 0 && options, "a set needs pairs and options");
    Set *made;
    TRY(ALLOCATE(made, 1));
    made->pairs = pairs;
    const tc_status status = survey(made, options);
    if (status == TC_OK)
        *set = &made->summary;
    else
        tc_mask_set_destroy(&made->summary);
    return status;
}

void tc_mask_set_destroy(tc_mask_set *set) {
    Set *whole = (Set *)set;
    if (whole) {
        picture_reader_close(&whole->picture);
        mask_reader_close(&whole->mask);
        memory_free(whole->frames);
        memory_free(whole->images);
    }
    memory_free(whole);
}

/* The set's pictures, read as that recipe needs them. */
static const tc_image *images_for(tc_mask_set *set, const tc_segment_recipe *recipe) {
    Set *whole = (Set *)set;
    whole->recipe = recipe;
    picture_reader_close(&whole->picture); /* its window may be another recipe's */
    return whole->images;
}

tc_status tc_mask_set_adapt(tc_mask_set *set, tc_segment_recipe *recipe) {
    REQUIRE(set && recipe, "tc_mask_set_adapt needs a set and a recipe");
    return tc_segment_recipe_adapt(recipe, images_for(set, recipe), set->count);
}

tc_status tc_mask_set_train(tc_mask_set *set, tc_segmenter *segmenter, tc_device *device,
                            const tc_segment_watcher *watcher) {
    REQUIRE(set && segmenter, "tc_mask_set_train needs a set and a segmenter");
    const tc_image *images = images_for(set, &tc_segmenter_describe(segmenter)->recipe);
    return tc_segmenter_train(segmenter, device, images, set->count, watcher);
}
