/* A new map, and the weights that it starts from. */
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "device/grid.h"
#include "som/survey.h"

enum {
    PCA_ROWS = 2048,
    PCA_FLOATS = 1 << 21,
    PCA_ITERATIONS = 24 /* a start needs only the rough directions */
};

static void start_at_random(tc_som *som, Random *random) {
    for (size_t i = 0; i < som_weights(som); i++) {
        const float *bounds = som->bounds + 2 * (i % som->info.columns);
        som->codebook[i] = bounds[0] + random_between(random, 0, 1) * (bounds[1] - bounds[0]);
    }
}

static tc_status start_from_sample(tc_som *som, const Sample *sample, Random *random) {
    const size_t columns = som->info.columns;
    AUTO_FREE size_t *order = NULL;
    TRY(ALLOCATE(order, som->info.nodes));
    for (int node = 0; node < som->info.nodes; node++)
        order[node] = node % sample->count;
    random_shuffle(random, order, som->info.nodes);
    for (int node = 0; node < som->info.nodes; node++)
        memcpy(som->codebook + node * columns, sample->rows + order[node] * columns,
               columns * sizeof(float));
    return TC_OK;
}

static double dot(const float *row, const double *direction, size_t columns) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t column = 0; column < columns; column++)
        sum += row[column] * direction[column];
    return sum;
}

/* By power iteration on a centred sample, from which the component is then removed. `axis` gets
 * the direction, with the deviation along it as its length. */
static void take_component(Sample *sample, size_t columns, Random *random, double *axis,
                           double *next) {
    for (size_t column = 0; column < columns; column++)
        axis[column] = random_between(random, -1, 1);
    double length = 0;
    for (int iteration = 0; iteration < PCA_ITERATIONS; iteration++) {
        memset(next, 0, columns * sizeof *next);
        for (const float *row = sample->rows; row < sample->rows + sample->count * columns;
             row += columns) {
            const double along = dot(row, axis, columns);
#pragma omp simd
            for (size_t column = 0; column < columns; column++)
                next[column] += along * row[column];
        }
        length = 0;
        for (size_t column = 0; column < columns; column++)
            length = hypot(length, next[column]);
        for (size_t column = 0; column < columns; column++)
            axis[column] = length > 0 ? next[column] / length : 0;
    }
    for (float *row = sample->rows; row < sample->rows + sample->count * columns; row += columns) {
        const double along = dot(row, axis, columns);
        for (size_t column = 0; column < columns; column++)
            row[column] -= (float)(along * axis[column]);
    }
    for (size_t column = 0; column < columns; column++)
        axis[column] *= sqrt(length / (double)sample->count);
}

/* From -2 to 2 deviations along a side. */
static double place_along(int index, int count) {
    return 4 * (index + 0.5) / count - 2;
}

/* The longer side follows the first component. */
static tc_status start_on_plane(tc_som *som, Sample *sample, Random *random) {
    const size_t columns = som->info.columns;
    const tc_lattice lattice = som->info.design.lattice;
    AUTO_FREE double *mean = NULL;
    TRY(ALLOCATE(mean, 4 * columns));
    double *across = mean + columns;
    double *down = mean + 2 * columns;
    for (size_t i = 0; i < sample->count * columns; i++)
        mean[i % columns] += sample->rows[i] / (double)sample->count;
    for (size_t i = 0; i < sample->count * columns; i++)
        sample->rows[i] = (float)(sample->rows[i] - mean[i % columns]);
    const bool is_wide = lattice.width >= lattice.height;
    take_component(sample, columns, random, is_wide ? across : down, mean + 3 * columns);
    take_component(sample, columns, random, is_wide ? down : across, mean + 3 * columns);
    for (int node = 0; node < som->info.nodes; node++) {
        const double x = place_along(node % lattice.width, lattice.width);
        const double y = place_along(node / lattice.width, lattice.height);
        for (size_t column = 0; column < columns; column++)
            som->codebook[node * columns + column] =
                (float)(mean[column] + x * across[column] + y * down[column]);
    }
    return TC_OK;
}

static tc_status start(tc_som *som, const tc_rows *rows, Sample *sample) {
    const tc_start kind = som->info.design.start;
    Random random;
    random_seed(&random, som->info.design.seed);
    sample->count =
        kind == TC_START_SAMPLE ? som->info.nodes : smaller(PCA_ROWS, PCA_FLOATS / rows->columns);
    TRY(survey_rows(som, rows, &random, sample));
    if (kind == TC_START_RANDOM)
        start_at_random(som, &random);
    else if (kind == TC_START_SAMPLE)
        TRY(start_from_sample(som, sample, &random));
    else
        TRY(start_on_plane(som, sample, &random));
    if (som_is_ring(som))
        make_unit(som->codebook, som->info.nodes, som->info.columns);
    return TC_OK;
}

tc_status tc_som_create(const tc_som_design *design, const tc_features *features,
                        const tc_rows *rows, tc_som **som) {
    REQUIRE(som, "there is nowhere to put the map");
    *som = NULL;
    TRY(rows_check(rows));
    tc_som_design complete;
    TRY(tc_som_complete_design(design, rows->count, &complete));
    REQUIRE(!features || features->columns == rows->columns,
            "the features have %d columns, but the rows have %d", features->columns, rows->columns);
    TRY(som_allocate(&complete, features ? features : &(tc_features){.columns = rows->columns},
                     som));
    Sample sample = {0};
    const tc_status status = start(*som, rows, &sample);
    memory_free(sample.rows);
    return som_keep_if_ok(status, som);
}
