#include "segment/pyramid.h"

#include <float.h>
#include <math.h>

enum {
    TILE_UNIT = 32, /* pixels across; whole vectors on any device */
    BAND_UNIT = 6   /* rows; whole register tiles */
};

static const double LEAST_CLARITY = 1.25; /* deviation over grain, which is 1 for noise alone */

const Variations UNVARIED = {{{.gain = 1}, {.gain = 1}, {.gain = 1}, {.gain = 1}, {.gain = 1}}};

/* ---- Layout ---- */

static Sheet shape_at(const tc_segmenter *segmenter, int width, int height, int level) {
    return (Sheet){.width = divide_up(width, 1 << level),
                   .height = divide_up(height, 1 << level),
                   .count = segmenter->picture_planes + larger(level + 1, 2) * segmenter->heads};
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
    return sheet_range(pyramid->levels[level], 0, segmenter->picture_planes);
}

static Sheet maps_at(const tc_segmenter *segmenter, const Pyramid *pyramid, int level, int first,
                     int count) {
    return sheet_range(pyramid->levels[level], segmenter->picture_planes + first * segmenter->heads,
                       count * segmenter->heads);
}

Sheet pyramid_answers(const tc_segmenter *segmenter, const Pyramid *pyramid, int stage, int level) {
    return maps_at(segmenter, pyramid, level, level > 0 ? level : stage % 2, 1);
}

tc_status pyramid_load(Engine *engine, const tc_image *image, Pyramid *pyramid, uint64_t *hash) {
    return image_load(image, engine->segmenter->info.channels, &engine->depot,
                      picture_at(engine->segmenter, pyramid, 0), &pyramid->tone, hash);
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
    TRY(engine_run_soon(engine));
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
static tc_status vary(Engine *engine, const Pyramid *from, const Variations *variations, bool flips,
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
            for (int plane = 0; plane < out.count; plane++)
                planes_add_variation(&engine->sequence, planes_range(tile, plane, 1),
                                     variations->of[plane], left, sweep.top, sweep.width,
                                     planes_range(part, plane, 1));
        }
        TRY(finish_band(engine, out, sweep.top, band));
    }
    for (int level = 1; level < segmenter->info.recipe.levels; level++)
        TRY(halve(engine, picture_at(segmenter, to, level - 1), false,
                  picture_at(segmenter, to, level)));
    return TC_OK;
}

/* A blank slice must not have its noise blown up to look like a picture. But one that shows
 * something, and is as much darker as it is fainter, was only exposed or scaled differently. */
static double least_deviation(const tc_segmenter *segmenter, Tone tone) {
    const bool shows_something = tone.deviation > LEAST_CLARITY * tone.grain;
    const bool is_darker = tone.mean > DBL_EPSILON && tone.mean < segmenter->mean;
    return segmenter->least_deviation *
           (shows_something && is_darker ? tone.mean / segmenter->mean : 1);
}

tc_status pyramid_standardise(Engine *engine, const Pyramid *pyramid) {
    const tc_segmenter *segmenter = engine->segmenter;
    const bool is_alike = segmenter->info.recipe.keeps_brightness;
    double mean = is_alike ? segmenter->mean : pyramid->tone.mean;
    double deviation =
        is_alike ? segmenter->deviation
                 : fmax(pyramid->tone.deviation, least_deviation(segmenter, pyramid->tone));
    if (segmenter->preset->is_original) {
        mean = 0;
        deviation = 1;
    }
    Variations scaling = UNVARIED;
    for (int channel = 0; channel < segmenter->info.channels; channel++)
        scaling.of[channel].gain = (float)(1 / deviation);
    scaling.of[0].offset = (float)(-mean / deviation);
    return vary(engine, pyramid, &scaling, false, pyramid);
}

tc_status pyramid_vary(Engine *engine, const Pyramid *from, const Variations *variations,
                       bool flips, Pyramid *copy) {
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
        TRY(engine_run_soon(engine));
    }
    return TC_OK;
}
