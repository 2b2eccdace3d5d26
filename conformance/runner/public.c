/* tercet/check.h: the harness with whole buffers in the place of slices. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runner/runner.h"

static const Case *users_cases;
static Case *wrapped_cases; /* the same, each run through run_users_case */
static size_t case_count;

static tc_status run_users_case(Check *check, const void *shape) {
    TRY(users_cases[check->test - wrapped_cases].run(check, shape));
    if (!check->compared)
        return FAIL(TC_BAD_DATA, "nothing was compared; call tc_check_floats or tc_check_integers");
    return TC_OK;
}

static const Case *wrapped_case_at(int index) {
    return (size_t)index < case_count ? &wrapped_cases[index] : NULL;
}

int tc_check_main(const tc_case *cases, size_t count, int argc, char **argv) {
    Arena arena = {0};
    users_cases = cases;
    case_count = count;
    wrapped_cases = ARENA_NEW(&arena, Case, count);
    for (size_t i = 0; i < count; i++) {
        wrapped_cases[i] = cases[i];
        wrapped_cases[i].run = run_users_case;
    }
    const int status = runner_main(program_invocation_short_name, wrapped_case_at, argc, argv);
    arena_release(&arena);
    return status;
}

tc_device *tc_check_device(const tc_check *check) {
    return check->device;
}

void tc_check_describe(tc_check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->shape, sizeof check->shape, format, arguments);
    va_end(arguments);
}

double *tc_check_zeros(tc_check *check, size_t count) {
    return check_zeros(check, count);
}

double *tc_check_uniform(tc_check *check, size_t count, float low, float high) {
    return check_uniform(check, count, low, high);
}

double *tc_check_whole(tc_check *check, size_t count, int low, int high) {
    return check_whole(check, count, low, high);
}

tc_buffer *tc_check_input(tc_check *check, const double *values, size_t count) {
    return (tc_buffer *)check_input(check, values, count).buffer;
}

tc_buffer *tc_check_input_words(tc_check *check, const void *words, size_t count) {
    return (tc_buffer *)check_input_words(check, words, count).buffer;
}

tc_buffer *tc_check_state(tc_check *check, const double *values, size_t count) {
    return (tc_buffer *)check_state(check, values, count).buffer;
}

tc_buffer *tc_check_output(tc_check *check, size_t count) {
    return (tc_buffer *)check_output(check, count).buffer;
}

tc_status tc_check_floats(tc_check *check, const char *what, const tc_buffer *buffer, size_t count,
                          tc_expected expected) {
    check->compared += count;
    return check_expect(check, what, (Slice){buffer, 0}, count, expected);
}

tc_status tc_check_integers(tc_check *check, const char *what, const tc_buffer *buffer,
                            size_t count, const int32_t *expected) {
    check->compared += count;
    float *words;
    TRY(check_read(check, (Slice){buffer, 0}, count, &words));
    for (size_t i = 0; i < count; i++) {
        int32_t found;
        memcpy(&found, &words[i], sizeof found);
        if (found != expected[i])
            return FAIL(TC_BAD_DATA, "%s[%zu] is %d%s, and should be %d", what, i, found,
                        check_poison_note(words[i]), expected[i]);
    }
    return TC_OK;
}
