/* A map on the host: its memory, its lattice, and how it sees rows. */
#include "som/som.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/finite.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/names.h"
#include "ops/nearest.h"

static tc_status allocate_arrays(tc_som *som) {
    tc_som_info *info = &som->info;
    TRY(ALLOCATE(som->offsets, info->columns));
    TRY(ALLOCATE(som->scales, info->columns));
    TRY(ALLOCATE(som->bounds, 2 * (size_t)info->columns));
    TRY(ALLOCATE(som->codebook, som_weights(som)));
    TRY(ALLOCATE(som->hits, info->nodes));
    TRY(ALLOCATE(som->classes, info->nodes));
    info->offsets = som->offsets;
    info->scales = som->scales;
    info->codebook = som->codebook;
    info->hits = som->hits;
    info->labels.classes = som->classes;
    return TC_OK;
}

tc_status som_allocate(const tc_som_design *design, const tc_features *features, tc_som **som) {
    const int columns = features->columns;
    const int nodes = design->lattice.width * design->lattice.height;
    TRY(nearest_check_size(nodes, columns));
    TRY(ALLOCATE(*som, 1));
    (*som)->info = (tc_som_info){.design = *design, .nodes = nodes, .columns = columns};
    TRY(som_keep_if_ok(allocate_arrays(*som), som));
    return som_keep_if_ok(features_copy(*features, &(*som)->feature_memory, &(*som)->info.features),
                          som);
}

tc_status som_keep_if_ok(tc_status status, tc_som **som) {
    if (status != TC_OK) {
        tc_som_destroy(*som);
        *som = NULL;
    }
    return status;
}

void tc_som_destroy(tc_som *som) {
    if (!som)
        return;
    void *const owned[] = {som->offsets, som->scales,  som->bounds,     som->codebook,
                           som->hits,    som->classes, som->class_names};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        memory_free(owned[i]);
    features_release(&som->feature_memory);
    memory_free(som);
}

const tc_som_info *tc_som_describe(const tc_som *som) {
    return &som->info;
}

tc_status som_set_class_names(tc_som *som, const char *const *names, int count) {
    const char **copy;
    TRY(names_copy(names, count, &copy));
    memory_free(som->class_names);
    som->info.labels.names = som->class_names = copy;
    som->info.labels.class_count = count;
    return TC_OK;
}

/* ---- Rows ---- */

tc_status rows_check(const tc_rows *rows) {
    REQUIRE(rows && (rows->values || rows->read), "rows need values, or a way to read them");
    REQUIRE(rows->count > 0 && rows->columns > 0, "there must be at least one row and one column");
    return TC_OK;
}

tc_status rows_get(const tc_rows *rows, size_t first, size_t count, float *room,
                   const float **values) {
    *values = rows->values ? rows->values + first * rows->columns : room;
    return rows->values ? TC_OK : rows->read(rows->context, first, count, room);
}

void make_unit(float *rows, size_t count, size_t columns) {
    for (float *row = rows; row < rows + count * columns; row += columns) {
        double squares = 0;
        for (size_t column = 0; column < columns; column++)
            squares += (double)row[column] * row[column];
        const double factor = squares > 0 ? 1 / sqrt(squares) : 0;
        for (size_t column = 0; column < columns; column++)
            row[column] = (float)(row[column] * factor);
    }
}

static tc_status check_cells(const tc_som *som, const float *cells, size_t first, size_t count) {
    const size_t columns = som->info.columns;
    for (size_t i = 0; i < count * columns; i++)
        if (fabsf(cells[i]) > LARGEST_CELL || (som_is_ring(som) && isnan(cells[i])))
            return FAIL(TC_BAD_DATA, "data row %zu, column \"%s\": %s", first + i / columns + 1,
                        som->info.features.names[i % columns],
                        isnan(cells[i]) ? "the ring cannot use a missing value"
                                        : "the value is above 1e15 in size, once scaled");
    return TC_OK;
}

tc_status som_scale(const tc_som *som, const float *from, size_t first, size_t count, float *to,
                    bool *has_missing) {
    const size_t columns = som->info.columns;
    for (size_t row = 0; row < count * columns; row += columns) {
#pragma omp simd
        for (size_t column = 0; column < columns; column++)
            to[row + column] = (from[row + column] - som->offsets[column]) * som->scales[column];
    }
    int is_unusual = 0;
#pragma omp simd reduction(| : is_unusual)
    for (size_t i = 0; i < count * columns; i++)
        is_unusual |= !(fabsf(to[i]) <= LARGEST_CELL);
    if (is_unusual) {
        TRY(check_cells(som, to, first, count));
        *has_missing = true;
    }
    if (som_is_ring(som))
        make_unit(to, count, columns);
    return TC_OK;
}

/* ---- Weights ---- */

void tc_som_get_weights(const tc_som *som, float *weights) {
    for (size_t i = 0; i < som_weights(som); i++) {
        const size_t column = i % som->info.columns;
        weights[i] = (float)((double)som->codebook[i] / som->scales[column] + som->offsets[column]);
    }
}

tc_status tc_som_set_weights(tc_som *som, const float *weights) {
    REQUIRE(som && weights, "tc_som_set_weights needs a map and weights");
    const size_t count = som_weights(som);
    if (!all_finite(weights, count))
        return FAIL(TC_BAD_DATA, "a weight is missing or infinite");
    AUTO_FREE float *scaled = NULL;
    TRY(ALLOCATE(scaled, count));
    TRY(som_scale(som, weights, 0, som->info.nodes, scaled, &(bool){false}));
    memcpy(som->codebook, scaled, count * sizeof *scaled);
    som->fingerprint = hash_bytes(som->fingerprint, scaled, count * sizeof *scaled);
    som->info.epochs_done = 0;
    som->info.is_trained = false;
    return TC_OK;
}

/* ---- The lattice ---- */

bool nodes_touch(tc_lattice lattice, int a, int b) {
    const int shift = lattice.is_hexagonal ? a / lattice.width % 2 - b / lattice.width % 2 : 0;
    int half_cells = abs(2 * (a % lattice.width - b % lattice.width) + shift);
    int rows = abs(a / lattice.width - b / lattice.width);
    if (lattice.is_toroidal) {
        half_cells = smaller(half_cells, 2 * lattice.width - half_cells);
        rows = smaller(rows, lattice.height - rows);
    }
    return a != b && rows <= 1 && half_cells <= 2;
}

static double height_of(const tc_som *som, int node) {
    const tc_lattice lattice = som->info.design.lattice;
    const size_t columns = som->info.columns;
    double sum = 0;
    int count = 0;
    for (int down = 0; down < smaller(3, lattice.height); down++)
        for (int across = 0; across < smaller(3, lattice.width); across++) {
            const int x = (node + lattice.width - 1 + across) % lattice.width;
            const int y = (node / lattice.width + lattice.height - 1 + down) % lattice.height;
            const int other = y * lattice.width + x;
            if (!nodes_touch(lattice, node, other))
                continue;
            sum += sqrt(squared_distance(som->codebook + node * columns,
                                         som->codebook + other * columns, (int)columns));
            count++;
        }
    return sum / count;
}

void tc_som_heights(const tc_som *som, float *heights) {
    for (int node = 0; node < som->info.nodes; node++)
        heights[node] = (float)height_of(som, node);
}
