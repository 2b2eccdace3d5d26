#include "harness/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/hash.h"
#include "ops/store.h"

static const double DEFAULT_NMSE = 1e-12;

typedef struct Watched {
    tc_buffer *buffer;
    const void *original; /* of an input */
    struct Watched *next;
} Watched;

/* ---- Data ---- */

void check_describe(Check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->shape, sizeof check->shape, format, arguments);
    va_end(arguments);
}

double *check_zeros(Check *check, size_t count) {
    return ARENA_NEW(&check->arena, double, count);
}

double *check_filled(Check *check, size_t count, double value) {
    double *values = check_zeros(check, count);
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

double *check_uniform(Check *check, size_t count, float low, float high) {
    double *values = check_zeros(check, count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_between(&check->random, low, high);
    return values;
}

double *check_whole(Check *check, size_t count, int low, int high) {
    double *values = check_zeros(check, count);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (int)random_below(&check->random, high - low + 1);
    return values;
}

double *check_magnitudes(Check *check, const double *values, size_t count) {
    double *magnitudes = check_zeros(check, count);
    for (size_t i = 0; i < count; i++)
        magnitudes[i] = fabs(values[i]);
    return magnitudes;
}

float *check_floats(Check *check, const double *values, size_t count) {
    float *floats = ARENA_NEW(&check->arena, float, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)values[i];
    return floats;
}

/* ---- Buffers ---- */

static Slice watch(Check *check, const void *words, size_t count, bool is_input) {
    Watched *watched = ARENA_NEW(&check->arena, Watched, 1);
    *watched = (Watched){.original = is_input ? words : NULL, .next = check->watched};
    if (count == 0 || check->status != TC_OK)
        return (Slice){0};
    check->status = tc_buffer_create(check->device, count * sizeof(float), &watched->buffer);
    if (watched->buffer)
        check->watched = watched;
    if (check->status == TC_OK && words)
        check->status = tc_buffer_write(watched->buffer, 0, words, count * sizeof(float));
    if (check->status != TC_OK)
        check->cause = arena_text(&check->arena, tc_error_message());
    return (Slice){watched->buffer, 0};
}

Slice check_input_words(Check *check, const void *words, size_t count) {
    return watch(check,
                 memcpy(ARENA_NEW(&check->arena, float, count), words, count * sizeof(float)),
                 count, true);
}

Slice check_input(Check *check, const double *values, size_t count) {
    return watch(check, check_floats(check, values, count), count, true);
}

Slice check_state(Check *check, const double *values, size_t count) {
    return watch(check, check_floats(check, values, count), count, false);
}

Slice check_output(Check *check, size_t count) {
    return watch(check, NULL, count, false);
}

tc_status check_read(Check *check, Slice slice, size_t count, float **values) {
    TRY(check->status);
    TRY(sequence_run_once(&check->sequence));
    *values = ARENA_NEW(&check->arena, float, count);
    return slice_read(slice, *values, count);
}

/* ---- Comparison ---- */

bool check_is_poison(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits == TRIAL_POISON;
}

const char *check_poison_note(float value) {
    return check_is_poison(value) ? " (never written, or computed from poison)" : "";
}

tc_status check_compare(const char *what, const float *found, size_t count, Expected expected) {
    double squared_error = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = expected.values[i];
        if (isnan(value)) {
            if (!check_is_poison(found[i]))
                return FAIL(TC_BAD_DATA, "%s[%zu] was set to %.9g, and should be left alone", what,
                            i, (double)found[i]);
            continue;
        }
        if (isinf(value)) {
            if (found[i] != value)
                return FAIL(TC_BAD_DATA, "%s[%zu] is %.9g%s, and should be %g", what, i,
                            (double)found[i], check_poison_note(found[i]), value);
            continue;
        }
        const double scale = expected.scales ? expected.scales[i] : fabs(value);
        const double bound =
            isinf(scale) ? INFINITY : expected.absolute + expected.relative * scale;
        const double error = fabs(found[i] - value);
        if (!(error <= bound)) /* so that a NaN fails */
            return FAIL(TC_BAD_DATA, "%s[%zu] is %.9g%s, and should be %.9g within %.3g", what, i,
                        (double)found[i], check_poison_note(found[i]), value, bound);
        if (!isinf(scale)) {
            squared_error += error * error;
            /* A few values may all have cancelled, which says nothing against the sums. */
            squares += count < 32 ? fmax(value * value, scale * scale) : value * value;
        }
    }
    const double nmse = expected.nmse > 0 ? expected.nmse : DEFAULT_NMSE;
    if (!(squared_error <= nmse * squares + (double)count * pow(expected.absolute / 4, 2)))
        return FAIL(TC_BAD_DATA, "%s has a normalised mean squared error of %.3g, above %.3g", what,
                    squared_error / squares, nmse);
    return TC_OK;
}

tc_status check_expect(Check *check, const char *what, Slice slice, size_t count,
                       Expected expected) {
    float *found;
    TRY(check_read(check, slice, count, &found));
    return check_compare(what, found, count, expected);
}

/* ---- Running ---- */

static tc_status check_inputs_unchanged(Check *check) {
    for (const Watched *watched = check->watched; watched; watched = watched->next) {
        float *found;
        if (!watched->original)
            continue;
        const size_t bytes = watched->buffer->bytes;
        TRY(check_read(check, (Slice){watched->buffer, 0}, bytes / sizeof(float), &found));
        if (memcmp((const void *)found, watched->original, bytes) != 0)
            return FAIL(TC_BAD_DATA, "an input of %zu bytes was changed", bytes);
    }
    return TC_OK;
}

void check_begin(Check *check, tc_device *device, uint64_t seed) {
    *check = (Check){.device = device, .sequence = {.device = device}};
    random_seed(&check->random, seed);
}

void check_end(Check *check) {
    sequence_clear(&check->sequence);
    for (const Watched *watched = check->watched; watched; watched = watched->next)
        tc_buffer_destroy(watched->buffer);
    arena_release(&check->arena);
}

tc_status check_run(tc_device *device, const Case *test, int shape, uint64_t seed) {
    Check check;
    check_begin(&check, device, hash_bytes(seed + shape, test->name, strlen(test->name)));
    check.test = test;
    check_describe(&check, "shape %d", shape);
    device->broken_guards = 0;
    tc_status status = test->run(&check, (const char *)test->shapes + shape * test->shape_bytes);
    if (check.cause)
        status = FAIL(check.status, "%s", check.cause);
    if (status == TC_OK)
        status = check_inputs_unchanged(&check);
    check_end(&check);
    if (status == TC_OK && device->broken_guards)
        status = FAIL(TC_BAD_DATA, "something was written outside a buffer");
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", check.shape, tc_error_message());
}
