/* The batch, online and ring rules on every kind of lattice, and pictures made into vectors. */
#include "ops/kohonen.h"

#include "harness/check.h"
#include "reference/kohonen.h"

typedef struct Shape {
    tc_lattice lattice;
    tc_neighbourhood neighbourhood;
    int rows, columns, maps;
    float radius;
    bool has_missing;
} Shape;

typedef struct Problem {
    double *data, *codebook;
    size_t data_floats, weights; /* of one map */
    Contest contest;
} Problem;

static Problem draw_problem(Check *check, const Shape *shape) {
    const tc_lattice lattice = shape->lattice;
    check_describe(check, "%d of %dx%d%s%s, neighbourhood %d, radius %g, %d x %d%s", shape->maps,
                   lattice.width, lattice.height, lattice.is_hexagonal ? " hexagonal" : "",
                   lattice.is_toroidal ? " toroidal" : "", (int)shape->neighbourhood, shape->radius,
                   shape->rows, shape->columns, shape->has_missing ? " with missing cells" : "");
    const int nodes = lattice.width * lattice.height;
    Problem problem = {.data_floats = (size_t)shape->rows * shape->columns,
                       .weights = (size_t)nodes * shape->columns};
    const size_t cells = shape->maps * problem.data_floats;
    problem.data = check_uniform(check, cells, -1, 1);
    problem.codebook = check_uniform(check, shape->maps * problem.weights, -1, 1);
    for (size_t i = 0; shape->has_missing && i < cells; i++)
        if (random_below(&check->random, 5) == 0)
            problem.data[i] = NAN;
    problem.contest =
        (Contest){.rows = shape->rows,
                  .nodes = nodes,
                  .columns = shape->columns,
                  .maps = shape->maps,
                  .data = {check_input(check, problem.data, cells), shape->columns},
                  .data_step = (int)problem.data_floats,
                  .codebook = check_state(check, problem.codebook, shape->maps * problem.weights),
                  .has_missing = shape->has_missing};
    return problem;
}

static ReferenceMap map_of(const Shape *shape, const Problem *problem, int map) {
    return (ReferenceMap){shape->lattice, shape->neighbourhood, shape->columns,
                          problem->codebook + map * problem->weights};
}

static int *draw_indices(Check *check, size_t count, int bound) {
    int *indices = ARENA_NEW(&check->arena, int, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int)random_below(&check->random, bound);
    return indices;
}

/* Weights are at most 1, and have been through so many roundings. */
static tc_status expect_codebook(Check *check, const Problem *problem, double roundings) {
    return check_expect(check, "codebook", problem->contest.codebook,
                        problem->contest.maps * problem->weights,
                        (Expected){problem->codebook, .absolute = roundings * ROUNDING});
}

static const Shape BATCHES[] = {{{1, 1, false, false}, TC_GAUSSIAN, 1, 1, 1, 0, false},
                                {{7, 4, true, true}, TC_GAUSSIAN, 50, 3, 2, 2.25F, true},
                                {{5, 3, false, false}, TC_BUBBLE, 4, 5, 1, 1, false},
                                {{13, 19, true, false}, TC_GAUSSIAN, 1000, 33, 1, 6.5F, false},
                                {{127, 2, false, true}, TC_BUBBLE, 300, 17, 1, 40, true},
                                {{8, 8, false, false}, TC_GAUSSIAN, 257, 8, 9, 1.5F, false}};

/* A single map is updated in two bands, as two devices would share it. */
static tc_status batch(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const Contest *contest = &problem.contest;
    const size_t rows = (size_t)shape->maps * shape->rows;
    const int *winners = draw_indices(check, rows, contest->nodes);
    for (int map = 0; map < shape->maps; map++)
        reference_batch_update(&check->arena, map_of(shape, &problem, map),
                               problem.data + map * problem.data_floats, shape->rows,
                               winners + (size_t)map * shape->rows, shape->radius);

    const Slice totals = check_output(check, totals_floats(contest));
    const Slice radius = check_input(check, check_filled(check, 1, shape->radius), 1);
    const Slice won = check_input_words(check, winners, rows);
    TRY(check->status);
    kmeans_add_totals(&check->sequence, contest, won, totals, false);
    const Lattice lattice = lattice_of(shape->lattice, shape->neighbourhood);
    const int cut = shape->maps == 1 ? lattice.height / 2 : 0;
    Contest lower = *contest;
    lower.codebook = slice_after(contest->codebook, (size_t)cut * lattice.width * shape->columns);
    if (cut)
        kohonen_add_batch_update(&check->sequence, contest, lattice, (Band){0, cut}, totals,
                                 radius);
    kohonen_add_batch_update(&check->sequence, &lower, lattice, (Band){cut, lattice.height - cut},
                             totals, radius);
    return expect_codebook(check, &problem, 16 + 2. * contest->nodes);
}

static const Shape ONLINES[] = {{{1, 1, false, false}, TC_GAUSSIAN, 1, 1, 1, 0, false},
                                {{7, 6, true, true}, TC_MEXICAN_HAT, 6, 3, 2, 2.25F, true},
                                {{5, 9, false, false}, TC_BUBBLE, 20, 35, 1, 2, false},
                                {{47, 53, true, false}, TC_GAUSSIAN, 12, 9, 1, 6.5F, false},
                                {{3, 40, false, true}, TC_GAUSSIAN, 30, 17, 3, 5, true}};

static tc_status online(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const size_t count = shape->rows;
    const int *order = draw_indices(check, count, shape->rows);
    double *schedule = check_uniform(check, 2 * count, 0.1F, 0.5F);
    double *bounds = check_filled(check, 2 * (size_t)shape->columns, 1);
    for (size_t column = 0; column < (size_t)shape->columns; column++)
        bounds[2 * column] = -1;
    for (size_t step = 0; step < count; step++) {
        schedule[2 * step + 1] = step % 2 ? shape->radius / 2 : shape->radius;
        for (int map = 0; map < shape->maps; map++)
            reference_online_step(map_of(shape, &problem, map),
                                  problem.data + map * problem.data_floats +
                                      (size_t)order[step] * shape->columns,
                                  schedule[2 * step], schedule[2 * step + 1], bounds);
    }
    const OnlineSteps steps = {(int)count, check_input_words(check, order, count),
                               check_input(check, schedule, 2 * count),
                               check_input(check, bounds, 2 * (size_t)shape->columns)};
    TRY(check->status);
    kohonen_add_online(&check->sequence, &problem.contest,
                       lattice_of(shape->lattice, shape->neighbourhood), &steps);
    return expect_codebook(check, &problem, 10. * shape->rows);
}

static const Shape RINGS[] = {{{1, 1, false, true}, TC_BUBBLE, 1, 1, 1, 0, false},
                              {{19, 1, false, true}, TC_BUBBLE, 5, 35, 1, 3, false},
                              {{67, 1, false, true}, TC_BUBBLE, 20, 256, 1, 0, false},
                              {{131, 1, false, true}, TC_BUBBLE, 33, 1001, 1, 32.5F, false}};

static tc_status ring(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const int *winners = draw_indices(check, shape->rows, problem.contest.nodes);
    double *pace = check_filled(check, 2, 0.4F);
    pace[1] = shape->radius;
    reference_ring_update(map_of(shape, &problem, 0), problem.data, shape->rows, winners, pace[0],
                          (int)shape->radius);
    const Slice won = check_input_words(check, winners, shape->rows);
    const Slice paced = check_input(check, pace, 2);
    TRY(check->status);
    kohonen_add_ring_update(&check->sequence, &problem.contest, won, paced);
    return expect_codebook(check, &problem, 16 + 2. * shape->rows);
}

typedef struct GlyphShape {
    int pictures, width, height, side;
} GlyphShape;

static const GlyphShape GLYPHS[] = {{1, 1, 1, 1}, {3, 9, 7, 4}, {5, 35, 61, 16}, {9, 67, 20, 33}};

/* Specks in a patch of each page. Every other page is dark, and the third is blank. */
static void draw_page(Check *check, int picture, int width, int height, double *pixels) {
    const int left = (int)random_below(&check->random, width / 2 + 1);
    const int top = (int)random_below(&check->random, height / 2 + 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const bool is_ink = picture != 2 && x >= left && y >= top && y <= top + height / 2 &&
                                random_below(&check->random, 3) == 0;
            pixels[y * width + x] = is_ink == (picture % 2 == 1) ? 0.75 : 0.125;
        }
}

static tc_status glyphs(Check *check, const void *given) {
    const GlyphShape *shape = given;
    check_describe(check, "%d from %dx%d, to a side of %d", shape->pictures, shape->width,
                   shape->height, shape->side);
    const size_t count = shape->pictures;
    const size_t cells = (size_t)shape->side * shape->side;
    double *pixels = check_zeros(check, count * (shape->width + count) * shape->height);
    double *expected = check_zeros(check, count * cells);
    int(*frames)[3] = arena_take(&check->arena, count, sizeof *frames);
    int used = 0;
    for (int picture = 0; picture < shape->pictures; picture++) {
        const int width = shape->width + picture;
        draw_page(check, picture, width, shape->height, pixels + used);
        reference_glyph(pixels + used, width, shape->height, shape->side,
                        expected + picture * cells);
        frames[picture][0] = used;
        frames[picture][1] = width;
        frames[picture][2] = shape->height;
        used += width * shape->height;
    }
    const Slice input = check_input(check, pixels, used);
    const Slice places = check_input_words(check, frames, 3 * count);
    const Slice output = check_output(check, count * cells);
    TRY(check->status);
    kohonen_add_glyphs(&check->sequence, input, places, shape->pictures, shape->side, output);
    /* Each of a box's four edges is placed to a few roundings of up to 2 * side boxes. */
    const double error = 32. * shape->side * ROUNDING;
    return check_expect(check, "vectors", output, count * cells,
                        (Expected){expected, .absolute = error, .nmse = error * error});
}

const Case KOHONEN_CASES[] = {WHOLE_CASE("map-batch", batch, BATCHES, 3),
                              WHOLE_CASE("map-online", online, ONLINES, 2),
                              WHOLE_CASE("map-ring", ring, RINGS, 2),
                              WHOLE_CASE("glyphs", glyphs, GLYPHS, 2),
                              {0}};
