/* The nearest node, on data that make the expanded form of a distance cancel; and k-means. */
#include "reference/nearest.h"

#include <string.h>

#include "harness/check.h"
#include "ops/kmeans.h"
#include "ops/nearest_ways.h"

typedef enum Layout {
    NEAR_ORIGIN,
    FAR_FROM_ORIGIN,
    FAR_APART, /* two clusters 100,000 apart, with a spread of 50 */
    WHOLE,     /* small integers: every score is exact, and many tie */
    WITH_GAPS,
    HUDDLED,     /* the nodes lie far closer together than the rows, as early in training */
    WITH_STRAYS, /* every 37th row is 10^12 times as far out */
    MINUTE       /* squares underflow */
} Layout;

static const char *const LAYOUT_NAMES[] = {
    "near the origin",    "far from the origin", "far apart",   "whole numbers",
    "with missing cells", "huddled nodes",       "with strays", "minute"};

typedef struct Shape {
    int rows, nodes, columns, maps;
    Layout layout;
    bool is_dot, has_second;
} Shape;

static double *draw_rows(Check *check, const Shape *shape, size_t rows, bool are_nodes) {
    const size_t count = rows * shape->columns;
    if (shape->layout == WHOLE)
        return check_whole(check, count, -2, 2);
    double *values = check_uniform(check, count, -1, 1);
    for (size_t i = 0; i < count; i++) {
        if (shape->layout == FAR_FROM_ORIGIN)
            values[i] = (float)(values[i] + 1e4);
        if (shape->layout == FAR_APART)
            values[i] = (float)(values[i] * 50 + (i / shape->columns % 2 ? 1e5 : 0));
        if (shape->layout == WITH_GAPS && !are_nodes && random_below(&check->random, 4) == 0)
            values[i] = NAN;
        if (shape->layout == HUDDLED && are_nodes)
            values[i] = (float)(values[i] * 1e-4);
        if (shape->layout == WITH_STRAYS && !are_nodes && i / shape->columns % 37 == 0)
            values[i] = (float)(values[i] * 1e12);
        if (shape->layout == MINUTE)
            values[i] = (float)(values[i] * 1e-22);
    }
    return values;
}

typedef struct Problem {
    const Shape *shape;
    double *data, *codebook;
    Contest contest;
} Problem;

static Problem draw_problem(Check *check, const Shape *shape) {
    check_describe(check, "%d of %d x %d x %d, %s%s%s", shape->maps, shape->rows, shape->nodes,
                   shape->columns, LAYOUT_NAMES[shape->layout], shape->is_dot ? ", dot" : "",
                   shape->has_second ? ", second best" : "");
    const size_t rows = (size_t)shape->maps * shape->rows;
    const size_t nodes = (size_t)shape->maps * shape->nodes;
    Problem problem = {.shape = shape, .data = draw_rows(check, shape, rows, false)};
    problem.codebook = draw_rows(check, shape, nodes, true);
    problem.contest =
        (Contest){.rows = shape->rows,
                  .nodes = shape->nodes,
                  .columns = shape->columns,
                  .maps = shape->maps,
                  .data = {check_input(check, problem.data, rows * shape->columns), shape->columns},
                  .data_step = shape->rows * shape->columns,
                  .codebook = check_state(check, problem.codebook, nodes * shape->columns),
                  .has_missing = shape->layout == WITH_GAPS};
    return problem;
}

static tc_status read_indices(Check *check, Slice slice, size_t count, int **indices) {
    float *words;
    TRY(check_read(check, slice, count, &words));
    *indices = memcpy(ARENA_NEW(&check->arena, int, count), words, count * sizeof(int));
    return TC_OK;
}

/* Each node found must be the reference's, or as near as the rounding of their two scores allows.
 */
static tc_status expect_nodes(Check *check, const Problem *problem, const int *found,
                              const int *excluded, Slice scores) {
    const Shape *shape = problem->shape;
    const size_t rows = (size_t)shape->maps * shape->rows;
    const size_t columns = shape->columns;
    const double relative = shape->layout == WHOLE ? 0 : (shape->columns + 2) * ROUNDING;
    double *expected = check_zeros(check, rows);
    double *scales = check_zeros(check, rows);
    for (size_t i = 0; i < rows; i++) {
        const double *row = problem->data + i * columns;
        const double *codebook = problem->codebook + i / shape->rows * shape->nodes * columns;
        const int barred = excluded ? excluded[i] : -1;
        const int best =
            reference_nearest(row, codebook, shape->nodes, columns, shape->is_dot, barred);
        if (found[i] < 0 || found[i] >= shape->nodes || found[i] == barred)
            return FAIL(TC_BAD_DATA, "row %zu has node %d, which cannot be", i, found[i]);
        double scale;
        const double least =
            reference_score(row, codebook + best * columns, columns, shape->is_dot, &scale);
        const double score =
            reference_score(row, codebook + found[i] * columns, columns, shape->is_dot, &scales[i]);
        if (found[i] != best && !(score - least < relative * (scale + scales[i])))
            return FAIL(TC_BAD_DATA, "row %zu has node %d at %.9g, not node %d at %.9g", i,
                        found[i], score, best, least);
        expected[i] = shape->is_dot ? -score : score;
    }
    if (!scores.buffer)
        return TC_OK;
    /* The squares of a sum's roundings add up, and pass the default at some hundred terms. */
    const double nmse = larger(shape->columns, 256) * ROUNDING * ROUNDING;
    return check_expect(check, "scores", scores, rows,
                        (Expected){expected, scales, .relative = relative, .nmse = nmse});
}

static Ranks make_ranks(Check *check, size_t rows, bool has_second) {
    Ranks ranks = {.winners = check_output(check, rows), .scores = check_output(check, rows)};
    if (has_second) {
        ranks.runners_up = check_output(check, rows);
        ranks.second_scores = check_output(check, rows);
    }
    return ranks;
}

static const Shape SEARCHES[] = {
    {1, 1, 1, 1, NEAR_ORIGIN, false, false},     {35, 21, 5, 2, WHOLE, false, true},
    {65, 133, 6, 1, FAR_APART, false, false},    {3, 131, 3, 1, WITH_GAPS, true, true},
    {130, 67, 8, 3, WHOLE, false, false},        {257, 300, 33, 1, FAR_FROM_ORIGIN, false, false},
    {1031, 129, 32, 1, FAR_APART, false, true},  {127, 2, 7, 1, WITH_GAPS, false, true},
    {20, 257, 301, 1, NEAR_ORIGIN, true, false}, {64, 97, 17, 2, WHOLE, true, false},
    {67, 9, 9001, 1, NEAR_ORIGIN, false, false}};

static tc_status search(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const size_t rows = (size_t)shape->maps * shape->rows;
    const Ranks ranks = make_ranks(check, rows, shape->has_second);
    TRY(check->status);
    nearest_add_search(&check->sequence, &problem.contest,
                       shape->is_dot ? TC_METRIC_DOT : TC_METRIC_EUCLIDEAN, ranks);
    int *winners;
    TRY(read_indices(check, ranks.winners, rows, &winners));
    TRY(expect_nodes(check, &problem, winners, NULL, ranks.scores));
    if (!shape->has_second)
        return TC_OK;
    int *runners_up;
    TRY(read_indices(check, ranks.runners_up, rows, &runners_up));
    return expect_nodes(check, &problem, runners_up, winners, ranks.second_scores);
}

static const Shape SCREENS[] = {{1, 1, 1, 1, NEAR_ORIGIN, false, false},
                                {35, 133, 5, 1, FAR_APART, false, false},
                                {70, 37, 19, 1, WHOLE, false, false},
                                {1031, 300, 32, 1, FAR_APART, false, false},
                                {257, 129, 33, 1, FAR_FROM_ORIGIN, false, false},
                                {20011, 33, 3, 1, WHOLE, false, false},
                                {131, 257, 1001, 1, NEAR_ORIGIN, false, false},
                                {5, 9, 9001, 1, FAR_APART, false, false}};

static tc_status expect_same_words(Check *check, const char *name, Slice found, Slice direct,
                                   int rows) {
    int *words;
    int *expected;
    TRY(read_indices(check, found, rows, &words));
    TRY(read_indices(check, direct, rows, &expected));
    for (int row = 0; row < rows; row++)
        if (words[row] != expected[row])
            return FAIL(TC_BAD_DATA, "the %s of row %d is %#x, but the direct search gives %#x",
                        name, row, words[row], expected[row]);
    return TC_OK;
}

/* The screen's winners must be the reference's, and also the very ones of the direct search. */
static tc_status screen(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const Slice screened = check_output(check, shape->rows);
    const Slice direct = check_output(check, shape->rows);
    TRY(check->status);
    if (check->device->traits.target == ON_GPU)
        screen_add_search(&check->sequence, &problem.contest, screened);
    else /* a processor has no screen, and must still get these right */
        nearest_add_search(&check->sequence, &problem.contest, TC_METRIC_EUCLIDEAN,
                           (Ranks){.winners = screened});
    direct_add_search(&check->sequence, &problem.contest, TC_METRIC_EUCLIDEAN,
                      (Ranks){.winners = direct});
    TRY(expect_same_words(check, "winner", screened, direct, shape->rows));
    int *winners;
    TRY(read_indices(check, screened, shape->rows, &winners));
    return expect_nodes(check, &problem, winners, NULL, (Slice){0});
}

static const Shape SIEVES[] = {
    {1, 1, 1, 1, NEAR_ORIGIN, false, false},     {35, 133, 5, 1, FAR_APART, false, true},
    {17, 40, 3, 1, WHOLE, false, true},          {70, 517, 4, 1, WITH_STRAYS, false, false},
    {131, 1031, 7, 1, FAR_APART, false, false},  {65, 1024, 2, 1, FAR_FROM_ORIGIN, false, true},
    {97, 701, 33, 1, HUDDLED, false, true},      {33, 300, 6, 1, MINUTE, false, false},
    {257, 2003, 8, 1, NEAR_ORIGIN, false, true}, {40, 257, 1001, 1, NEAR_ORIGIN, false, false}};

/* The same of the sieve, with its scores and second bests. */
static tc_status sieve(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const Ranks sieved = make_ranks(check, shape->rows, shape->has_second);
    const Ranks direct = make_ranks(check, shape->rows, shape->has_second);
    TRY(check->status);
    if (sieve_fits(check->device, &problem.contest))
        sieve_add_search(&check->sequence, &problem.contest, sieved);
    else
        nearest_add_search(&check->sequence, &problem.contest, TC_METRIC_EUCLIDEAN, sieved);
    direct_add_search(&check->sequence, &problem.contest, TC_METRIC_EUCLIDEAN, direct);
    TRY(expect_same_words(check, "winner", sieved.winners, direct.winners, shape->rows));
    TRY(expect_same_words(check, "score", sieved.scores, direct.scores, shape->rows));
    if (shape->has_second) {
        TRY(expect_same_words(check, "runner-up", sieved.runners_up, direct.runners_up,
                              shape->rows));
        TRY(expect_same_words(check, "second score", sieved.second_scores, direct.second_scores,
                              shape->rows));
    }
    if (shape->layout == MINUTE) /* the reference's doubles do not underflow */
        return TC_OK;
    int *winners;
    TRY(read_indices(check, sieved.winners, shape->rows, &winners));
    return expect_nodes(check, &problem, winners, NULL, sieved.scores);
}

static const Shape STEPS[] = {{1, 1, 1, 1, NEAR_ORIGIN, false, false},
                              {131, 5, 3, 2, WITH_GAPS, false, false},
                              {70, 9, 35, 1, WHOLE, false, false},
                              {4099, 7, 16, 1, FAR_FROM_ORIGIN, false, false},
                              {300, 401, 33, 3, WITH_GAPS, false, false}};

/* The totals, made and then added to; and a step of k-means. */
static tc_status kmeans(Check *check, const void *given) {
    const Shape *shape = given;
    const Problem problem = draw_problem(check, shape);
    const Contest *contest = &problem.contest;
    const size_t rows = (size_t)shape->maps * shape->rows;
    const size_t columns = shape->columns;
    const size_t weights = (size_t)shape->maps * shape->nodes * columns;
    const Slice found = check_output(check, rows);
    const Slice totals = check_output(check, totals_floats(contest));
    TRY(check->status);
    nearest_add_search(&check->sequence, contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = found});
    kmeans_add_totals(&check->sequence, contest, found, totals, false);
    kmeans_add_totals(&check->sequence, contest, found, totals, true);
    kmeans_add_step(&check->sequence, contest, found);
    int *winners;
    TRY(read_indices(check, found, rows, &winners));
    TRY(expect_nodes(check, &problem, winners, NULL, (Slice){0}));

    for (size_t row = 0; row < rows; row++)
        winners[row] += (int)(row / shape->rows) * shape->nodes;
    double *sums = check_zeros(check, weights);
    double *counts = check_zeros(check, weights);
    reference_totals(problem.data, rows, columns, winners, sums, counts);
    double *twice = check_zeros(check, totals_floats(contest));
    double *scales = check_zeros(check, totals_floats(contest));
    double *means = check_zeros(check, weights);
    double *mean_scales = check_zeros(check, weights);
    for (size_t i = 0; i < weights; i++) {
        const size_t at = i + i / columns * totals_counts(contest);
        /* No difference is above 4, and a partial sum is at most `count` of them. */
        mean_scales[i] = fabs(problem.codebook[i]) + 4 * (counts[i] + 1);
        means[i] = counts[i] > 0 ? sums[i] / counts[i] : problem.codebook[i];
        twice[at] = 2 * sums[i];
        scales[at] = 2 * counts[i] * mean_scales[i];
        if (i % columns < (size_t)totals_counts(contest))
            twice[at + columns] = 2 * counts[i];
    }
    TRY(check_expect(check, "totals", totals, totals_floats(contest),
                     (Expected){twice, scales, .relative = 2 * ROUNDING}));
    return check_expect(check, "centres", contest->codebook, weights,
                        (Expected){means, mean_scales, .relative = 4 * ROUNDING});
}

const Case NEAREST_CASES[] = {CASE("nearest", search, SEARCHES, 4),
                              WHOLE_CASE("nearest-screen", screen, SCREENS, 3),
                              WHOLE_CASE("nearest-sieve", sieve, SIEVES, 3),
                              WHOLE_CASE("kmeans", kmeans, STEPS, 3),
                              {0}};
