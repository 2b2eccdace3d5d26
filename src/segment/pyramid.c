#include "segment/pyramid.h"

#include <math.h>
#include <string.h>

#include "core/finite.h"
#include "core/hash.h"
#include "core/memory.h"
#include "tercet/pixels.h"

enum {
    STRIP_PIXELS = 256 << 10,
    TILE_UNIT = 32, /* pixels across; whole vectors on any device */
    BAND_UNIT = 6   /* rows; whole register tiles */
};

/* Kernels square what they are given. */
static const double WILDEST_PIXEL = 1e9;

/* ---- Layout ---- */

tc_status image_check(const tc_image *image) {
    REQUIRE(image && image->width > 0 && image->height > 0 && (image->values || image->read) &&
                (image->channels == 1 || image->channels == MOST_CHANNELS),
            "an image needs a size, 1 or 3 channels, and pixels");
    if (larger(image->width, image->height) > TC_MAX_SIDE ||
        (int64_t)image->width * image->height > TC_MOST_IMAGE_PIXELS)
        return FAIL(TC_TOO_LARGE, "%d x %d pixels are past the limits of %d a side and %d in all",
                    image->width, image->height, TC_MAX_SIDE, TC_MOST_IMAGE_PIXELS);
    return TC_OK;
}

int image_strip_rows(const tc_image *image) {
    return smaller(divide_up(STRIP_PIXELS, image->width), image->height);
}

static Sheet shape_at(const tc_segmenter *segmenter, int width, int height, int level) {
    return (Sheet){.width = divide_up(width, 1 << level),
                   .height = divide_up(height, 1 << level),
                   .count = segmenter->info.channels + larger(level + 1, 2) * segmenter->heads};
}

uint64_t pyramid_floats(const tc_segmenter *segmenter, int width, int height) {
    uint64_t floats = 0;
    for (int level = 0; level < segmenter->info.recipe.levels; level++) {
        const Sheet shape = shape_at(segmenter, width, height, level);
        floats += (uint64_t)shape.width * shape.height * shape.count;
    }
    return floats;
}

Pyramid pyramid_new(Engine *engine, int width, int height) {
    Pyramid pyramid = {0};
    for (int level = 0; level < engine->segmenter->info.recipe.levels; level++) {
        const Sheet shape = shape_at(engine->segmenter, width, height, level);
        pyramid.levels[level] =
            depot_new_sheet(&engine->depot, shape.width, shape.height, shape.count);
    }
    return pyramid;
}

static Sheet picture_at(const tc_segmenter *segmenter, const Pyramid *pyramid, int level) {
    return sheet_range(pyramid->levels[level], 0, segmenter->info.channels);
}

static Sheet maps_at(const tc_segmenter *segmenter, const Pyramid *pyramid, int level, int first,
                     int count) {
    return sheet_range(pyramid->levels[level], segmenter->info.channels + first * segmenter->heads,
                       count * segmenter->heads);
}

Sheet pyramid_answers(const tc_segmenter *segmenter, const Pyramid *pyramid, int stage, int level) {
    return maps_at(segmenter, pyramid, level, level > 0 ? level : stage % 2, 1);
}

/* ---- Loading ---- */

/* Brightness, blue less brightness, or red less brightness. Grey has no colour, to the last bit. */
static void extract_channel(const float *pixels, int channels, size_t count, int channel,
                            float *out) {
    if (channels == 1 && channel == 0) {
        memcpy(out, pixels, count * sizeof *out);
        return;
    }
    for (size_t i = 0; i < count; i++, pixels += channels) {
        const float green = pixels[channels / 2];
        const float red = pixels[0] - green;
        const float blue = pixels[channels - 1] - green;
        const float above_green = 0.299F * red + 0.114F * blue;
        out[i] = channel == 0 ? green + above_green : (channel == 1 ? blue : red) - above_green;
    }
}

/* Sums about the first pixel, which keeps the variance's digits. */
typedef struct ToneSums {
    double origin, sum, squares, brightest;
} ToneSums;

static void add_tones(ToneSums *sums, const float *values, size_t count) {
    const double origin = sums->origin;
    double sum = 0;
    double squares = 0;
    float brightest = (float)sums->brightest;
#pragma omp simd reduction(+ : sum, squares) reduction(max : brightest)
    for (size_t i = 0; i < count; i++) {
        sum += values[i] - origin;
        squares += (values[i] - origin) * (values[i] - origin);
        brightest = values[i] > brightest ? values[i] : brightest;
    }
    *sums = (ToneSums){origin, sums->sum + sum, sums->squares + squares, brightest};
}

tc_status pyramid_load(Engine *engine, const tc_image *image, Pyramid *pyramid, uint64_t *hash) {
    const int strip_rows = image_strip_rows(image);
    const char *name = image->name ? image->name : "an image";
    const size_t row_floats = (size_t)image->width * image->channels;
    AUTO_FREE float *strip = NULL;
    AUTO_FREE float *plane = NULL;
    TRY(ALLOCATE(strip, image->values ? 0 : strip_rows * row_floats));
    TRY(ALLOCATE(plane, (size_t)strip_rows * image->width));
    ToneSums sums = {0};
    for (int top = 0; top < image->height; top += strip_rows) {
        const int rows = smaller(strip_rows, image->height - top);
        const size_t count = (size_t)rows * image->width;
        const float *pixels = image->values ? image->values + top * row_floats : strip;
        if (!image->values)
            TRY(image->read(image->context, top, rows, strip));
        if (!all_finite(pixels, rows * row_floats))
            return FAIL(TC_BAD_DATA, "%s: a pixel in rows %d to %d is NaN or infinite", name, top,
                        top + rows - 1);
        if (hash)
            *hash = hash_bytes(*hash, pixels, rows * row_floats * sizeof *pixels);
        for (int channel = engine->segmenter->info.channels - 1; channel >= 0; channel--) {
            extract_channel(pixels, image->channels, count, channel, plane);
            TRY(depot_write(&engine->depot, sheet_range(pyramid->levels[0], channel, 1), top, rows,
                            plane));
        }
        if (top == 0)
            sums.origin = plane[0];
        add_tones(&sums, plane, count);
    }
    if (!(sums.squares + sums.origin * sums.origin < WILDEST_PIXEL * WILDEST_PIXEL))
        return FAIL(TC_BAD_DATA, "%s: has pixels far outside the range from black to white", name);
    const double count = (double)image->width * image->height;
    const double mean = sums.sum / count;
    pyramid->tone = (Tone){sums.origin + mean, sqrt(fmax(sums.squares / count - mean * mean, 0)),
                           sums.brightest};
    return TC_OK;
}

/* ---- Bands and tiles ---- */

/* A sheet that fills planes of the stack. */
typedef struct Source {
    Sheet sheet;
    int doublings, plane;
    bool flips;
    Planes band;
    int first_row;
} Source;

typedef struct Sweep {
    Engine *engine;
    int width, height, reach;
    Source sources[1 + TC_MOST_LEVELS];
    int source_count;
    int top, rows; /* the open band */
} Sweep;

/* As even as whole units allow. */
static int piece_size(int whole, int most, int unit) {
    return smaller(round_up(divide_up(whole, divide_up(whole, most)), unit), most);
}

/* Starts with `top` and `rows` at 0. */
static bool next_band(Sweep *sweep) {
    sweep->top += sweep->rows;
    sweep->rows = smaller(piece_size(sweep->height, sweep->engine->band_rows, BAND_UNIT),
                          sweep->height - sweep->top);
    return sweep->rows > 0;
}

static tc_status open_band(Sweep *sweep) {
    Depot *depot = &sweep->engine->depot;
    depot_close_bands(depot);
    const int first = larger(sweep->top - sweep->reach, 0);
    const int last = smaller(sweep->top + sweep->rows + sweep->reach, sweep->height) - 1;
    for (Source *source = sweep->sources; source < sweep->sources + sweep->source_count; source++) {
        source->first_row = first >> source->doublings;
        TRY(depot_open_input(depot, source->sheet, source->first_row,
                             (last >> source->doublings) - source->first_row + 1, &source->band));
    }
    return TC_OK;
}

static int tile_width(const Sweep *sweep) {
    return piece_size(sweep->width, sweep->engine->stack.width, TILE_UNIT);
}

/* Copies the sources into the stack, and gives the tile there. */
static Planes add_tile(const Sweep *sweep, int left) {
    const int reach = sweep->reach;
    const Planes tile = planes_part(sweep->engine->stack, 0, 0,
                                    smaller(tile_width(sweep), sweep->width - left), sweep->rows);
    const Planes wide =
        planes_part(tile, -reach, -reach, tile.width + 2 * reach, tile.height + 2 * reach);
    for (const Source *s = sweep->sources; s < sweep->sources + sweep->source_count; s++)
        planes_add_window(&sweep->engine->sequence, s->band,
                          (Window){left - reach, sweep->top - reach, sweep->width, sweep->height,
                                   s->doublings, s->flips, s->first_row},
                          planes_range(wide, s->plane, s->sheet.count));
    return tile;
}

static Sweep sweep_of(Engine *engine, Sheet first_source, int reach) {
    return (Sweep){
        engine, first_source.width, first_source.height, reach, {{.sheet = first_source}}, 1, 0, 0};
}

static tc_status finish_band(Engine *engine, Sheet out, int first_row, Planes band) {
    TRY(sequence_run_once(&engine->sequence));
    return depot_save(&engine->depot, out, first_row, band);
}

/* ---- Sweeps ---- */

static tc_status halve(Engine *engine, Sheet in, bool takes_greatest, Sheet out) {
    Sweep sweep = sweep_of(engine, in, 0);
    while (next_band(&sweep)) {
        Planes band;
        TRY(open_band(&sweep));
        TRY(depot_open_output(&engine->depot, out, sweep.top / 2, divide_up(sweep.rows, 2), &band));
        planes_add_halving(&engine->sequence, sweep.sources[0].band, takes_greatest, band);
        TRY(finish_band(engine, out, sweep.top / 2, band));
    }
    return TC_OK;
}

/* `to` may be `from` if the variations look at no neighbours and nothing is flipped. */
static tc_status vary(Engine *engine, const Pyramid *from, const Variation *variations, bool flips,
                      const Pyramid *to) {
    const tc_segmenter *segmenter = engine->segmenter;
    const Sheet out = picture_at(segmenter, to, 0);
    Sweep sweep = sweep_of(engine, picture_at(segmenter, from, 0), VARY_MARGIN);
    sweep.sources[0].flips = flips;
    while (next_band(&sweep)) {
        Planes band;
        TRY(open_band(&sweep));
        TRY(depot_open_output(&engine->depot, out, sweep.top, sweep.rows, &band));
        for (int left = 0; left < sweep.width; left += tile_width(&sweep)) {
            const Planes tile = add_tile(&sweep, left);
            const Planes part = planes_part(band, left, 0, tile.width, tile.height);
            for (int channel = 0; channel < out.count; channel++)
                planes_add_variation(&engine->sequence, planes_range(tile, channel, 1),
                                     variations[channel], left, sweep.top, sweep.width,
                                     planes_range(part, channel, 1));
        }
        TRY(finish_band(engine, out, sweep.top, band));
    }
    for (int level = 1; level < segmenter->info.recipe.levels; level++)
        TRY(halve(engine, picture_at(segmenter, to, level - 1), false,
                  picture_at(segmenter, to, level)));
    return TC_OK;
}

tc_status pyramid_standardise(Engine *engine, const Pyramid *pyramid) {
    const tc_segmenter *segmenter = engine->segmenter;
    const bool is_alike = segmenter->info.recipe.keeps_brightness;
    double mean = is_alike ? segmenter->mean : pyramid->tone.mean;
    double deviation =
        is_alike ? segmenter->deviation : fmax(pyramid->tone.deviation, segmenter->least_deviation);
    if (segmenter->preset->is_original) {
        mean = 0;
        deviation = 1;
    }
    const Variation colour = {.gain = (float)(1 / deviation)};
    const Variation brightness = {.gain = colour.gain, .offset = (float)(-mean / deviation)};
    return vary(engine, pyramid, (Variation[]){brightness, colour, colour}, false, pyramid);
}

tc_status pyramid_vary(Engine *engine, const Pyramid *from, const Variation *variations, bool flips,
                       Pyramid *copy) {
    copy->tone = from->tone;
    return vary(engine, from, variations, flips, copy);
}

/* Over all that a classifier reads. */
static Sweep sweep_inputs(Engine *engine, const Pyramid *pyramid, const Classifier *classifier) {
    const tc_segmenter *segmenter = engine->segmenter;
    const int maps = classifier_context_count(segmenter, classifier);
    const int first_plane = engine->bank.planes + 1;
    Sweep sweep = sweep_of(engine, picture_at(segmenter, pyramid, classifier->level), BANK_REACH);
    if (classifier->level > 0)
        sweep.sources[sweep.source_count++] = (Source){
            .sheet = maps_at(segmenter, pyramid, classifier->level, 0, maps), .plane = first_plane};
    for (int level = 0; classifier->level == 0 && level < maps; level++)
        sweep.sources[sweep.source_count++] =
            (Source){.sheet = pyramid_answers(segmenter, pyramid, classifier->stage - 1, level),
                     .doublings = level,
                     .plane = first_plane + level * segmenter->heads};
    return sweep;
}

/* Hands the answers of a level, and those that it was handed, to the next. */
static tc_status pass_down(Engine *engine, const Pyramid *pyramid, int stage, int level) {
    const tc_segmenter *segmenter = engine->segmenter;
    if (stage + 1 == segmenter->info.recipe.stages || level + 1 == segmenter->info.recipe.levels)
        return TC_OK;
    const Sheet in = level > 0 ? maps_at(segmenter, pyramid, level, 0, level + 1)
                               : pyramid_answers(segmenter, pyramid, stage, 0);
    return halve(engine, in, segmenter->preset->is_original,
                 maps_at(segmenter, pyramid, level + 1, 0, level + 1));
}

tc_status pyramid_classify(Engine *engine, const Pyramid *pyramid, int classifier) {
    const Classifier *own = &engine->segmenter->classifiers[classifier];
    const Sheet out = pyramid_answers(engine->segmenter, pyramid, own->stage, own->level);
    Sweep sweep = sweep_inputs(engine, pyramid, own);
    while (next_band(&sweep)) {
        Planes band;
        TRY(open_band(&sweep));
        TRY(depot_open_output(&engine->depot, out, sweep.top, sweep.rows, &band));
        for (int left = 0; left < sweep.width; left += tile_width(&sweep)) {
            const Planes tile = add_tile(&sweep, left);
            engine_add_bank(engine, tile, (float)pyramid->tone.brightest);
            ldnn_add_map(&engine->sequence, &engine->maps[classifier], tile,
                         planes_part(band, left, 0, tile.width, tile.height));
        }
        TRY(finish_band(engine, out, sweep.top, band));
    }
    return pass_down(engine, pyramid, own->stage, own->level);
}

static bool has_spot(const Spot *spots, int count, int level, int left, int width) {
    for (int i = 0; i < count; i++)
        if (spots[i].x >> level >= left && spots[i].x >> level < left + width)
            return true;
    return false;
}

tc_status pyramid_sample(Engine *engine, const Pyramid *pyramid, int classifier, SpotList list,
                         Pool pool) {
    const Classifier *own = &engine->segmenter->classifiers[classifier];
    Sweep sweep = sweep_inputs(engine, pyramid, own);
    for (int first = 0, end = 0; next_band(&sweep); first = end) {
        while (end < list.count && list.spots[end].y >> own->level < sweep.top + sweep.rows)
            end++;
        if (end == first)
            continue;
        TRY(open_band(&sweep));
        for (int left = 0; left < sweep.width; left += tile_width(&sweep)) {
            if (!has_spot(list.spots + first, end - first, own->level, left, tile_width(&sweep)))
                continue;
            const Planes tile = add_tile(&sweep, left);
            engine_add_bank(engine, tile, (float)pyramid->tone.brightest);
            const Sampling sampling = {
                .spots = slice_after(list.slice, first * (sizeof(Spot) / sizeof(float))),
                .offsets = engine->maps[classifier].offsets,
                .count = end - first,
                .level = own->level,
                .left = left,
                .top = sweep.top};
            ldnn_add_sampling(&engine->sequence, sampling, tile, pool);
        }
        TRY(sequence_run_once(&engine->sequence));
    }
    return TC_OK;
}
