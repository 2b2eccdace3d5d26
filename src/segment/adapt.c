/* Telling photographs of objects from views of a texture, by a few rows of a few pictures.
 *
 * Where pictures frame their objects alike, a pixel's place says much, and an object is known by
 * its outline more than by its shade. Elsewhere a place would only be learnt by heart. */
#include "core/memory.h"
#include "segment/image.h"

enum {
    FEWEST_PICTURES = 16, /* fewer may be framed alike by chance */
    MOST_PICTURES = 64,
    SURVEYED_ROWS = 32,
    CELLS_DOWN = 8,
    CELLS_ACROSS = 4, /* from the middle to either side */
    CLASSES = TC_MOST_MASK_CLASSES
};

/* Scribbles lie where the hand went, and say nothing of where the classes do. */
static const double LEAST_LABELLED = 0.75;
static const double LEAST_EXPLAINED = 0.15; /* of the classes' impurity, by the cell alone */
static const double LEAST_CONTRARY = 0.05;  /* of the pictures */

typedef struct Survey {
    double cells[CELLS_DOWN * CELLS_ACROSS][CLASSES]; /* in pictures' worth of pixels */
    int lighter[CLASSES], darker[CLASSES]; /* pictures in which a class is so, beside the others */
} Survey;

typedef struct Shade {
    double sum, pixels;
} Shade;

static void compare_shades(const Shade *shades, Survey *survey) {
    Shade all = {0};
    for (int i = 0; i < CLASSES; i++)
        all = (Shade){all.sum + shades[i].sum, all.pixels + shades[i].pixels};
    for (int i = 0; i < CLASSES; i++) {
        survey->lighter[i] += shades[i].sum * all.pixels > all.sum * shades[i].pixels;
        survey->darker[i] += shades[i].sum * all.pixels < all.sum * shades[i].pixels;
    }
}

static tc_status survey_image(const tc_image *image, Survey *survey) {
    AUTO_FREE float *pixel_room = NULL;
    AUTO_FREE uint8_t *class_room = NULL;
    TRY(ALLOCATE(pixel_room, (size_t)image->width * image->channels));
    TRY(ALLOCATE(class_room, image->width));
    const int rows = smaller(SURVEYED_ROWS, image->height);
    Shade shades[CLASSES] = {{0}};
    for (int row = 0; row < rows; row++) {
        const int y = (2 * row + 1) * image->height / (2 * rows);
        const float *pixels;
        const uint8_t *classes;
        TRY(image_rows(image, y, 1, pixel_room, &pixels));
        TRY(image_classes(image, y, 1, class_room, &classes));
        for (int x = 0; x < image->width; x++) {
            if (classes[x] >= CLASSES)
                continue;
            const int across = smaller(x, image->width - 1 - x) * 2 * CELLS_ACROSS / image->width;
            const int down = y * CELLS_DOWN / image->height;
            survey->cells[down * CELLS_ACROSS + across][classes[x]] += 1. / rows / image->width;
            shades[classes[x]].sum += pixels[x * image->channels + image->channels / 2]; /* green */
            shades[classes[x]].pixels++;
        }
    }
    compare_shades(shades, survey);
    return TC_OK;
}

static double sum_of(const double *weights) {
    double sum = 0;
    for (int i = 0; i < CLASSES; i++)
        sum += weights[i];
    return sum;
}

/* Gini's, times the sum of the weights. */
static double impurity_of(const double *weights) {
    const double sum = sum_of(weights);
    double impurity = 0;
    for (int i = 0; sum > 0 && i < CLASSES; i++)
        impurity += weights[i] * (1 - weights[i] / sum);
    return impurity;
}

static bool is_framed(const Survey *survey, int pictures) {
    double all[CLASSES] = {0};
    double within_cells = 0;
    for (size_t cell = 0; cell < COUNT_OF(survey->cells); cell++) {
        within_cells += impurity_of(survey->cells[cell]);
        for (int i = 0; i < CLASSES; i++)
            all[i] += survey->cells[cell][i];
    }
    return sum_of(all) >= LEAST_LABELLED * pictures &&
           within_cells < (1 - LEAST_EXPLAINED) * impurity_of(all);
}

static bool has_every_class_in_both_shades(const Survey *survey) {
    for (int i = 0; i < CLASSES; i++)
        if (smaller(survey->lighter[i], survey->darker[i]) <
            LEAST_CONTRARY * (survey->lighter[i] + survey->darker[i]))
            return false;
    return true;
}

tc_status tc_segment_recipe_adapt(tc_segment_recipe *recipe, const tc_image *images, size_t count) {
    REQUIRE(recipe, "tc_segment_recipe_adapt needs a recipe");
    TRY(image_check_labelled(images, count));
    size_t in_colour = 0;
    for (size_t i = 0; i < count; i++)
        in_colour += images[i].channels == COLOUR_CHANNELS;
    if (recipe->preset == TC_PRESET_PAPER || in_colour < FEWEST_PICTURES)
        return TC_OK;

    Survey survey = {0};
    const int pictures = smaller((int)count, MOST_PICTURES);
    for (int i = 0; i < pictures; i++)
        TRY(survey_image(&images[i * count / pictures], &survey));
    recipe->sees_place = is_framed(&survey, pictures);
    recipe->inverts =
        recipe->sees_place && !recipe->keeps_brightness && has_every_class_in_both_shades(&survey);
    return TC_OK;
}
