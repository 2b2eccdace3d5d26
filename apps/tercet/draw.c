/* Synthetic pictures for the demo and the tests. They show no person and no real disease. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cells.h"
#include "common/options.h"
#include "common/output.h"
#include "core/memory.h"
#include "core/random.h"
#include "tercet/io.h"
#include "verbs.h"

enum {
    TRAITS = 12,
    MOST_PICTURES = 1000000
};

/* What makes one picture differ from the next: numbers from -1 to 1. */
typedef float Traits[TRAITS];

/* Gives the colour, from 0 to 1, at a place whose x and y run from -1 to 1. */
typedef void Painter(const Traits traits, bool is_ill, float x, float y, float colour[3]);

/* 1 well inside an ellipse and 0 well outside. `edge` is how gradually, as a share of its size. */
static float inside(float x, float y, float half_width, float half_height, float edge) {
    return 1 / (1 + expf(fminf((hypotf(x / half_width, y / half_height) - 1) / edge, 30)));
}

/* Dark lungs behind ribs. An ill one has a hazy patch. */
static void paint_film(const Traits traits, bool is_ill, float x, float y, float colour[3]) {
    const float zoom = 1 + 0.1F * traits[0];
    const float across = zoom * (x + 0.1F * traits[1] * y) + 0.06F * traits[2];
    const float down = zoom * (y - 0.1F * traits[1] * x) + 0.06F * traits[3];
    const float heart = inside(across - 0.12F, down - 0.3F, 0.28F + 0.05F * traits[4], 0.3F, 0.1F);
    const float lungs = inside(fabsf(across) - 0.38F, down, 0.28F, 0.65F, 0.06F) * (1 - heart);
    const float ribs = sinf(24 * (down - 0.5F * across * across) + 3 * traits[5]);
    const float patch = inside(across - copysignf(0.42F, traits[6]), down + 0.1F - 0.3F * traits[7],
                               0.17F + 0.05F * traits[8], 0.2F, 0.25F);
    const float haze = is_ill ? (0.27F + 0.12F * traits[9]) * patch : 0;
    const float body = 0.65F * inside(across, down - 0.2F, 0.85F, 1.3F, 0.04F);
    colour[0] = (0.08F + body + lungs * (0.07F * ribs + haze - 0.42F)) * (1 + 0.2F * traits[10]);
}

/* A brown mole on skin. An ill one has a ragged border and a blue-grey blotch. */
static void paint_lesion(const Traits traits, bool is_ill, float x, float y, float colour[3]) {
    static const float skin[3] = {0.85F, 0.68F, 0.6F};
    static const float mole[3] = {0.45F, 0.28F, 0.18F};
    static const float blotch[3] = {0.22F, 0.24F, 0.38F};
    const float across = x + 0.15F * traits[0];
    const float down = y + 0.15F * traits[1];
    const float angle = atan2f(down, across);
    const float ragged = sinf(5 * angle + 3 * traits[2]) + sinf(8 * angle + 3 * traits[3]);
    const float size = (0.45F + 0.12F * traits[4]) * (1 + (is_ill ? 0.08F : 0.02F) * ragged);
    const float cover = inside(across, down, size, size * (1 + 0.2F * traits[5]), 0.06F);
    const float spot =
        inside(across - 0.2F * traits[6], down - 0.2F * traits[7], 0.24F, 0.2F, 0.2F);
    const float stain = is_ill ? (0.6F + 0.3F * traits[8]) * spot : 0;
    for (int i = 0; i < 3; i++) {
        const float lesion = mole[i] + stain * (blotch[i] - mole[i]);
        colour[i] = (skin[i] + cover * (lesion - skin[i])) *
                    (1 + 0.1F * traits[9] + 0.04F * traits[10] * (float)(i - 1));
    }
}

/* Fat, bands of muscle and specks of bone. One unit is half a patch. */
static float paint_tissue(const Traits traits, float x, float y) {
    const float muscle = sinf(1.3F * x + 3 * traits[0]) + sinf(1.1F * y + 0.5F * x + 3 * traits[1]);
    const float bone = sinf(1.7F * x + 3 * traits[2]) + sinf(1.9F * y + 3 * traits[3]);
    return bone > 1.8F ? 0.97F : muscle > 0.2F ? 0.5F + 0.04F * traits[4] : 0.18F;
}

/* A bright rind around a darker middle, over what is `behind`. */
static float paint_kidney(const Traits traits, float x, float y, float behind) {
    const float width = 0.75F + 0.1F * traits[5];
    const float shade = 0.76F + 0.04F * traits[6] - 0.2F * inside(x, y, 0.3F, 0.4F, 0.2F);
    return behind + inside(x, y, width, 0.9F, 0.03F) * (shade - behind);
}

static void paint_patch(const Traits traits, bool has_kidney, float x, float y, float colour[3]) {
    colour[0] = paint_tissue(traits, x, y);
    if (has_kidney)
        colour[0] = paint_kidney(traits, x + 0.3F * traits[7], y + 0.3F * traits[8], colour[0]);
}

/* Five patches wide. */
static void paint_slice(const Traits traits, bool has_kidneys, float x, float y, float colour[3]) {
    colour[0] = paint_tissue(traits, 5 * x, 5 * y);
    if (has_kidneys)
        colour[0] = paint_kidney(traits, 5 * fabsf(x) - 2.2F, 5 * y - traits[7], colour[0]);
    colour[0] *= inside(x, y, 0.95F, 0.8F, 0.01F);
}

typedef struct Subject {
    Painter *paint;
    int side, channels;
    const char *classes[2];
} Subject;

static const char *const subject_names[] = {"xray", "skin", "patches", "slices", NULL};
static const Subject subjects[] = {{paint_film, 96, 1, {"clear", "hazy"}},
                                   {paint_lesion, 96, 3, {"even", "ragged"}},
                                   {paint_patch, 64, 1, {"other", "kidney"}},
                                   {paint_slice, 320, 1, {"without", "with"}}};

static int picture_count = 200;

static tc_status draw_picture(const Subject *subject, bool is_ill, Random *random,
                              const char *path) {
    Traits traits;
    for (int i = 0; i < TRAITS; i++)
        traits[i] = random_between(random, -1, 1);
    const int side = subject->side;
    AUTO_FREE uint8_t *pixels = NULL;
    TRY(ALLOCATE(pixels, (size_t)side * side * subject->channels));
    uint8_t *next = pixels;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            float colour[3];
            subject->paint(traits, is_ill, 2.F * (float)x / (float)side - 1,
                           2.F * (float)y / (float)side - 1, colour);
            const float noise = random_between(random, -0.03F, 0.03F);
            for (int i = 0; i < subject->channels; i++)
                *next++ = (uint8_t)lrintf(255 * fminf(fmaxf(colour[i] + noise, 0), 1));
        }
    const tc_canvas canvas = {.pixel = subject->channels == 1 ? TC_PIXEL_GREY8 : TC_PIXEL_RGB8,
                              .width = side,
                              .height = side};
    return tc_picture_write(path, &canvas, pixels);
}

static tc_status draw(const char *const *operands, size_t count) {
    (void)count;
    int index = 0;
    const bool is_cells = strcmp(operands[0], "cells") == 0;
    REQUIRE(is_cells || command_choose("", operands[0], subject_names, &index) == TC_OK,
            "%s: the pictures can be xray, skin, cells, patches or slices", operands[0]);
    REQUIRE(picture_count >= 2 && picture_count <= MOST_PICTURES, "--count takes 2 to %d",
            MOST_PICTURES);
    Random random;
    random_seed(&random, (uint64_t)shared_options.seed);
    for (int i = 0; is_cells && i < picture_count; i++)
        TRY(cells_draw(&random, operands[1], i));
    for (int i = 0; !is_cells && i < picture_count; i++) {
        AUTO_FREE char *folder =
            memory_printf("%s/%s", operands[1], subjects[index].classes[i % 2]);
        AUTO_FREE char *path = folder ? memory_printf("%s/synthetic-%d.png", folder, i) : NULL;
        if (!path)
            return TC_OUT_OF_MEMORY;
        if (i < 2)
            TRY(output_make_folder(folder));
        TRY(draw_picture(&subjects[index], i % 2, &random, path));
    }
    printf("Drew %d synthetic pictures in %s.\n", picture_count, operands[1]);
    return TC_OK;
}

static struct poptOption options[] = {
    OPTION_WITH_DEFAULT("count", INT, &picture_count, "how many, half of each class", "N"),
    SEED_OPTION, POPT_TABLEEND};

const Verb draw_verb = {.name = "draw",
                        .operands = "KIND FOLDER",
                        .summary = "Draw synthetic xray, skin, cells, patches or slices.",
                        .least = 2,
                        .most = 2,
                        .options = options,
                        .run = draw};
