/* Along an axis of n pixels that become m, a source pixel is m units long and a new one n, so every
 * overlap is a whole number of units. Rows are summed with those weights, then each finished row's
 * columns, and one division ends it. Bytes are summed as integers, and the rest as doubles. */
#include "pixels/average.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"

/* Only where clones are known to work. They are chosen before ThreadSanitizer is ready. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("default", "avx2")))
#else
#define WIDEST_VECTORS
#endif

enum {
    LONGEST_RUN = UINT16_MAX / UINT8_MAX
};

/* The source pixels under a new one. Those between `first` and `last` count in full. */
typedef struct Span {
    int first, last;
    int first_weight, last_weight; /* the latter is 0 if they are the same pixel */
} Span;

typedef struct Averager {
    const RowFeed *feed;
    const tc_fit *fit;
    size_t row_values;
    Span *spans;  /* of each new column */
    double *sums; /* of each source column and channel, over one new row */
    int row_held;
    float *row;
    const uint8_t *byte_row;
    uint16_t *run; /* NULL unless the rows come as bytes */
    int32_t *owed;
} Averager;

bool window_is_given(tc_window window) {
    return window.black != 0 || window.white != 0;
}

tc_status window_choose(tc_window given, tc_window usual, tc_window *window) {
    *window = window_is_given(given) ? given : usual;
    const double span = window->white - window->black;
    REQUIRE(span > 0 && span <= FLT_MAX, "a window cannot run from %g to %g", window->black,
            window->white);
    return TC_OK;
}

static Span span_of(int index, int sources, int targets) {
    const int64_t start = (int64_t)index * sources;
    const int64_t end = start + sources;
    const int64_t first = start / targets;
    const int64_t last = (end - 1) / targets;
    if (first == last)
        return (Span){(int)first, (int)last, sources, 0};
    return (Span){(int)first, (int)last, (int)((first + 1) * targets - start),
                  (int)(end - last * targets)};
}

static int weight_in(Span span, int source, int full) {
    if (source == span.first)
        return span.first_weight;
    return source == span.last ? span.last_weight : full;
}

/* Every pixel of a film passes through here. */
WIDEST_VECTORS static void add_bytes(uint16_t *restrict run, const uint8_t *restrict bytes,
                                     size_t count) {
    for (size_t i = 0; i < count; i++)
        run[i] += bytes[i];
}

static void settle_run(Averager *self) {
    for (size_t i = 0; i < self->row_values; i++) {
        self->owed[i] -= self->fit->height * self->run[i];
        self->run[i] = 0;
    }
}

/* A new row is the run of source rows that end in it, less the part of the first that the row above
 * took, plus a part of the next. */
WIDEST_VECTORS static void end_run(Averager *self, int part) {
    const int full = self->fit->height;
    const size_t count = self->row_values;
    const uint8_t *restrict next = self->byte_row;
    uint16_t *restrict run = self->run;
    int32_t *restrict owed = self->owed;
    double *restrict sums = self->sums;
    for (size_t i = 0; i < count; i++) {
        const int32_t taken = part * next[i];
        sums[i] = full * run[i] - owed[i] + taken;
        owed[i] = taken;
        run[i] = 0;
    }
}

static tc_status sum_byte_rows(Averager *self, int row, Span span) {
    const int part = (int)((int64_t)(row + 1) * self->feed->height % self->fit->height);
    int y = span.first;
    do {
        if (y != self->row_held || !self->byte_row)
            TRY(self->feed->bytes(self->feed->context, y, &self->byte_row));
        self->row_held = y;
        if (y < span.last || part == 0)
            add_bytes(self->run, self->byte_row, self->row_values);
        if ((y - span.first) % LONGEST_RUN == LONGEST_RUN - 1)
            settle_run(self);
    } while (y++ < span.last);
    end_run(self, part);
    return TC_OK;
}

WIDEST_VECTORS static void add_values(double *sums, const float *values, size_t count,
                                      tc_window window, double weight) {
    for (size_t i = 0; i < count; i++) {
        const double lifted = values[i] > window.black ? values[i] : window.black;
        sums[i] += weight * ((lifted < window.white ? lifted : window.white) - window.black);
    }
}

static tc_status sum_value_rows(Averager *self, Span span) {
    memset(self->sums, 0, self->row_values * sizeof *self->sums);
    for (int y = span.first; y <= span.last; y++) {
        if (y != self->row_held)
            TRY(self->feed->values(self->feed->context, y, self->row));
        self->row_held = y;
        add_values(self->sums, self->row, self->row_values, self->feed->window,
                   weight_in(span, y, self->fit->height));
    }
    return TC_OK;
}

static inline double sum_columns(const double *sums, size_t step, Span span, int full) {
    double inner = 0;
    for (int x = span.first + 1; x < span.last; x++)
        inner += sums[x * step];
    return inner * full + sums[span.first * step] * span.first_weight +
           sums[span.last * step] * span.last_weight;
}

static void finish_row(const Averager *self, float *values) {
    const RowFeed *feed = self->feed;
    const int width = self->fit->width;
    const int channels = self->fit->channels;
    const double white =
        (double)feed->width * feed->height * (feed->window.white - feed->window.black);
    for (int x = 0; x < width; x++, values += channels) {
        const Span span = self->spans[x];
        if (feed->channels == 1) {
            const float grey = (float)(sum_columns(self->sums, 1, span, width) / white);
            values[0] = values[channels / 2] = values[channels - 1] = grey;
            continue;
        }
        double rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = sum_columns(self->sums + c, 3, span, width);
        if (channels == 1)
            values[0] = (float)((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / (1000 * white));
        else
            for (int c = 0; c < 3; c++)
                values[c] = (float)(rgb[c] / white);
    }
}

size_t average_workspace(size_t row_values, const tc_fit *fit) {
    return fit->width * sizeof(Span) +
           row_values * (sizeof(double) + sizeof(int32_t) + sizeof(uint16_t));
}

static tc_status average(Averager *self, void *workspace, float *values) {
    const RowFeed *feed = self->feed;
    const tc_fit *fit = self->fit;
    self->spans = memset(workspace, 0, average_workspace(self->row_values, fit));
    self->sums = (void *)(self->spans + fit->width);
    void *rest = self->sums + self->row_values;
    if (feed->bytes && feed->window.black == 0 && feed->window.white == UINT8_MAX) {
        self->owed = rest;
        self->run = (void *)(self->owed + self->row_values);
    } else {
        self->row = rest;
    }

    for (int x = 0; x < fit->width; x++)
        self->spans[x] = span_of(x, feed->width, fit->width);
    for (int y = 0; y < fit->height; y++) {
        const Span span = span_of(y, feed->height, fit->height);
        TRY(self->run ? sum_byte_rows(self, y, span) : sum_value_rows(self, span));
        finish_row(self, values + (size_t)y * fit->width * fit->channels);
    }
    return TC_OK;
}

static bool is_a_size(int width, int height, int channels) {
    return width > 0 && width <= TC_MAX_SIDE && height > 0 && height <= TC_MAX_SIDE &&
           (channels == 1 || channels == 3);
}

tc_status average_rows(const RowFeed *feed, const tc_fit *fit, float *values) {
    REQUIRE(is_a_size(feed->width, feed->height, feed->channels) &&
                is_a_size(fit->width, fit->height, fit->channels),
            "a picture of %d x %d x %d cannot be fitted to %d x %d x %d", feed->width, feed->height,
            feed->channels, fit->width, fit->height, fit->channels);
    Averager self = {feed, fit, (size_t)feed->width * feed->channels, .row_held = -1};
    if (feed->workspace)
        return average(&self, feed->workspace, values);
    AUTO_FREE void *own =
        memory_aligned(_Alignof(max_align_t), average_workspace(self.row_values, fit));
    return own ? average(&self, own, values) : TC_OUT_OF_MEMORY;
}
