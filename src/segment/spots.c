#include "segment/spots.h"

#include <math.h>
#include <string.h>

#include "core/hash.h"
#include "core/memory.h"

/* No class is drawn less than this, as a share of what the commonest gets. */
static const double LEAST_SHARE = 0.02;

typedef struct ClassStrip {
    size_t image;
    int width, top, rows;
    const uint8_t *classes;
} ClassStrip;

/* No pixel of any level straddles two strips. */
static tc_status visit_strips(const Labels *labels, tc_status (*visit)(void *, ClassStrip),
                              void *context) {
    for (size_t i = 0; i < labels->count; i++) {
        const tc_image *image = &labels->images[i];
        const int strip_rows =
            round_up(image_strip_rows(image), 1 << (labels->segmenter->info.recipe.levels - 1));
        AUTO_FREE uint8_t *read = NULL;
        TRY(ALLOCATE(read, image->classes ? 0 : (size_t)strip_rows * image->width));
        for (int top = 0; top < image->height; top += strip_rows) {
            const int rows = smaller(strip_rows, image->height - top);
            ClassStrip strip = {i, image->width, top, rows, NULL};
            TRY(image_classes(image, top, rows, read, &strip.classes));
            TRY(visit(context, strip));
        }
    }
    return TC_OK;
}

/* ---- Counting ---- */

typedef struct Census {
    uint64_t pixels[UINT8_MAX + 1];
    uint64_t hash;
} Census;

static tc_status count_strip(void *context, ClassStrip strip) {
    Census *census = context;
    const size_t count = (size_t)strip.rows * strip.width;
    for (size_t i = 0; i < count; i++)
        census->pixels[strip.classes[i]]++;
    census->hash = hash_bytes(census->hash, strip.classes, count);
    return TC_OK;
}

tc_status labels_count(Labels *labels, uint64_t *hash) {
    const int classes = labels->segmenter->info.legend.count;
    Census census = {.hash = *hash};
    TRY(visit_strips(labels, count_strip, &census));
    *hash = census.hash;
    for (int i = classes; i < TC_UNLABELLED; i++)
        if (census.pixels[i])
            return FAIL(TC_BAD_DATA, "a pixel is of class %d, and there are only %d classes", i,
                        classes);
    for (int i = 0; i < classes; i++) {
        if (!census.pixels[i])
            return FAIL(TC_BAD_DATA, "no pixel is of class %d", i);
        labels->pixels[i] = census.pixels[i];
        labels->labelled += census.pixels[i];
    }
    return TC_OK;
}

/* ---- Drawing ---- */

/* A class's pixels, in reading order, are cut into `quota` equal runs. Each run gives one. */
typedef struct Stratum {
    uint64_t pixels, seen, next;
    int quota, drawn;
} Stratum;

typedef struct Drawing {
    const Labels *labels;
    Random *random;
    Stratum strata[TC_MOST_MASK_CLASSES];
    Spot *spots; /* whose rows hold their pyramids for now */
    int count;
} Drawing;

static void aim(Stratum *stratum, Random *random) {
    const double place = (stratum->drawn + (double)random_between(random, 0, 1)) / stratum->quota;
    stratum->next =
        stratum->drawn < stratum->quota
            ? (uint64_t)fmin(place * (double)stratum->pixels, (double)stratum->pixels - 1)
            : UINT64_MAX;
}

static void set_quotas(Drawing *drawing, int count) {
    const Labels *labels = drawing->labels;
    const int classes = labels->segmenter->info.legend.count;
    double shares[TC_MOST_MASK_CLASSES];
    double largest = 0;
    for (int i = 0; i < classes; i++) {
        shares[i] = pow((double)labels->pixels[i], 1 - labels->segmenter->preset->balance);
        largest = fmax(largest, shares[i]);
    }
    double total = 0;
    for (int i = 0; i < classes; i++)
        total += shares[i] = fmax(shares[i], LEAST_SHARE * largest);
    double so_far = 0;
    for (int i = 0, given = 0; i < classes; i++) {
        so_far += shares[i];
        const int quota = (int)lround(count * so_far / total) - given;
        given += quota;
        drawing->strata[i] = (Stratum){.pixels = labels->pixels[i], .quota = quota};
        aim(&drawing->strata[i], drawing->random);
    }
}

/* A bit for each class within the pixel of that level which holds the spot. */
static unsigned classes_around(ClassStrip strip, const Spot *spot, bool flips, int level) {
    const int left = spot->x >> level << level;
    const int top = (spot->y - strip.top) >> level << level;
    const int columns = smaller(1 << level, strip.width - left);
    unsigned present = 0;
    for (int y = top; y < smaller(top + (1 << level), strip.rows); y++) {
        const uint8_t *row =
            strip.classes + (size_t)y * strip.width + (flips ? strip.width - left - columns : left);
        for (int x = 0; x < columns; x++)
            present |= row[x] < TC_MOST_MASK_CLASSES ? 1U << row[x] : 0;
    }
    return present;
}

static void add_spot(Drawing *drawing, ClassStrip strip, int x, int y, int class_index) {
    const Labels *labels = drawing->labels;
    const tc_segmenter *segmenter = labels->segmenter;
    const int copy = (int)random_below(drawing->random, labels->copies);
    const bool flips = copy % 2;
    Spot *spot = &drawing->spots[drawing->count++];
    *spot = (Spot){flips ? strip.width - 1 - x : x,
                   strip.top + y,
                   (int)strip.image * labels->copies + copy,
                   {0}};
    for (int level = 0; level < segmenter->info.recipe.levels; level++) {
        const unsigned classes = segmenter->preset->is_original
                                     ? classes_around(strip, spot, flips, level)
                                     : 1U << class_index;
        spot->answers[level] = (unsigned short)(segmenter->heads == 1 ? classes >> 1 : classes);
    }
}

static tc_status draw_from_strip(void *context, ClassStrip strip) {
    Drawing *drawing = context;
    const uint8_t *next = strip.classes;
    for (int y = 0; y < strip.rows; y++)
        for (int x = 0; x < strip.width; x++, next++) {
            if (*next >= drawing->labels->segmenter->info.legend.count)
                continue;
            Stratum *stratum = &drawing->strata[*next];
            for (; stratum->next <= stratum->seen; aim(stratum, drawing->random)) {
                add_spot(drawing, strip, x, y, *next);
                stratum->drawn++;
            }
            stratum->seen++;
        }
    return TC_OK;
}

tc_status spots_draw(const Labels *labels, Random *random, int count, Spot *spots, int *starts) {
    AUTO_FREE Spot *drawn = NULL;
    TRY(ALLOCATE(drawn, count));
    Drawing drawing = {.labels = labels, .random = random, .spots = drawn};
    set_quotas(&drawing, count);
    TRY(visit_strips(labels, draw_from_strip, &drawing));
    if (drawing.count != count)
        return FAIL(TC_BAD_DATA, "the labels changed during training");

    const size_t pyramids = labels->count * labels->copies;
    memset(starts, 0, (pyramids + 1) * sizeof *starts);
    for (int i = 0; i < count; i++)
        starts[drawn[i].row]++;
    for (size_t p = 0; p < pyramids; p++) /* ends, until each is counted down to its start */
        starts[p + 1] += starts[p];
    for (int i = count - 1; i >= 0; i--)
        spots[--starts[drawn[i].row]] = drawn[i];

    for (int i = 0; i < count; i++) { /* Fisher and Yates's shuffle, inside out */
        const uint32_t other = random_below(random, i + 1);
        spots[i].row = spots[other].row;
        spots[other].row = i;
    }
    return TC_OK;
}
