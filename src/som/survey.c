#include "som/survey.h"

#include <math.h>
#include <string.h>

#include "core/hash.h"
#include "core/memory.h"

enum {
    PIECE_FLOATS = 1 << 20,
    LIKE_RANGES = 4 /* a range within this factor of the widest is taken to be in the same unit */
};

/* Sums are about the column's first value, so that they do not cancel far from the origin. */
typedef struct Column {
    double count, origin, sum, squares;
    float low, high;
} Column;

static void add_rows(Column *columns, size_t width, const float *values, size_t count) {
    for (size_t row = 0; row < count; row++)
        for (Column *column = columns; column < columns + width; column++) {
            const float value = *values++;
            if (isnan(value))
                continue;
            if (column->count++ == 0)
                column->origin = column->low = column->high = value;
            const double offset = value - column->origin;
            column->sum += offset;
            column->squares += offset * offset;
            column->low = value < column->low ? value : column->low;
            column->high = value > column->high ? value : column->high;
        }
}

/* One row at random from each of the sample's equal stretches of the table. */
static size_t draw_row(Random *random, size_t nth, const Sample *sample, size_t rows) {
    const uint64_t first = (uint64_t)nth * rows / sample->count;
    const uint64_t length = (uint64_t)(nth + 1) * rows / sample->count - first;
    return (size_t)(first +
                    random_below(random, length < UINT32_MAX ? (uint32_t)length : UINT32_MAX));
}

static tc_status read_all(tc_som *som, const tc_rows *rows, Random *random, Column *columns,
                          Sample *sample) {
    const size_t width = rows->columns;
    const size_t piece = PIECE_FLOATS / width < rows->count ? PIECE_FLOATS / width : rows->count;
    AUTO_FREE float *room = NULL;
    TRY(ALLOCATE(room, rows->values ? 0 : piece * width));
    size_t sampled = 0;
    size_t wanted = draw_row(random, 0, sample, rows->count);
    for (size_t first = 0; first < rows->count; first += piece) {
        const size_t count = piece < rows->count - first ? piece : rows->count - first;
        const float *values;
        TRY(rows_get(rows, first, count, room, &values));
        add_rows(columns, width, values, count);
        som->fingerprint = hash_bytes(som->fingerprint, values, count * width * sizeof *values);
        while (wanted < first + count) {
            memcpy(sample->rows + sampled++ * width, values + (wanted - first) * width,
                   width * sizeof *values);
            wanted =
                sampled < sample->count ? draw_row(random, sampled, sample, rows->count) : SIZE_MAX;
        }
    }
    return TC_OK;
}

static double range_of(const Column *column) {
    return (double)column->high - column->low;
}

static double mean_of(const Column *column) {
    return column->origin + column->sum / column->count;
}

/* Pixels and counts do best as they are: standardising would magnify columns that hardly vary. But
 * columns in different units must be standardised, or the one with the largest numbers decides. */
static tc_scaling choose_scaling(const Column *columns, size_t width) {
    double widest = 0;
    for (size_t i = 0; i < width; i++)
        widest = fmax(widest, range_of(&columns[i]));
    size_t varying = 0;
    size_t narrow = 0;
    for (size_t i = 0; i < width; i++) {
        varying += range_of(&columns[i]) > 0;
        narrow += range_of(&columns[i]) > 0 && LIKE_RANGES * range_of(&columns[i]) < widest;
    }
    const bool can_be_squared = widest > 1e-9 && widest < 1e9;
    return can_be_squared && 5 * narrow < varying ? TC_SCALING_NONE : TC_SCALING_STANDARD;
}

static tc_status set_scaling(tc_som *som, const Column *columns) {
    const size_t width = som->info.columns;
    tc_scaling *scaling = &som->info.design.scaling;
    if (*scaling == TC_SCALING_AUTO)
        *scaling = som_is_ring(som) ? TC_SCALING_NONE : choose_scaling(columns, width);
    for (size_t i = 0; i < width; i++) {
        const Column *column = &columns[i];
        if (column->count == 0 || !isfinite(range_of(column)))
            return FAIL(TC_BAD_DATA, "column \"%s\" has %s", som->info.features.names[i],
                        column->count == 0 ? "no values" : "an infinite value");
        double spread = 1;
        if (*scaling == TC_SCALING_STANDARD) {
            const double mean_offset = column->sum / column->count;
            som->offsets[i] = (float)mean_of(column);
            spread = sqrt(fmax(column->squares / column->count - mean_offset * mean_offset, 0));
        } else if (*scaling == TC_SCALING_RANGE) {
            som->offsets[i] = column->low;
            spread = range_of(column);
        }
        som->scales[i] = spread > 1e-37 ? (float)(1 / spread) : 1;
        som->bounds[2 * i] = (column->low - som->offsets[i]) * som->scales[i];
        som->bounds[2 * i + 1] = (column->high - som->offsets[i]) * som->scales[i];
        if (fmaxf(-som->bounds[2 * i], som->bounds[2 * i + 1]) > LARGEST_CELL)
            return FAIL(TC_BAD_DATA, "column \"%s\" has a value above %g in size, once scaled",
                        som->info.features.names[i], LARGEST_CELL);
    }
    return TC_OK;
}

tc_status survey_rows(tc_som *som, const tc_rows *rows, Random *random, Sample *sample) {
    const size_t width = rows->columns;
    sample->count = sample->count < rows->count ? sample->count : rows->count;
    AUTO_FREE Column *columns = NULL;
    TRY(ALLOCATE(columns, width));
    TRY(ALLOCATE(sample->rows, sample->count * width));
    TRY(read_all(som, rows, random, columns, sample));
    TRY(set_scaling(som, columns));
    for (size_t i = 0; i < sample->count * width; i++)
        if (isnan(sample->rows[i]))
            sample->rows[i] = (float)mean_of(&columns[i % width]);
    return som_scale(som, sample->rows, 0, sample->count, sample->rows, &(bool){false});
}
