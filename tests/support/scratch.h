/* A folder of its own for each test: `TestSuite(name, .init = scratch_enter, .fini =
 * scratch_leave)` makes it the working directory, and removes it afterwards. */
#ifndef TERCET_TESTS_SCRATCH_H
#define TERCET_TESTS_SCRATCH_H

#include <stddef.h>
#include <string.h>

void scratch_enter(void);
void scratch_leave(void);

/* The caller frees the contents, which a zero byte follows, with memory_free. `size` may be NULL.
 */
char *scratch_read(const char *path, size_t *size);
void scratch_write(const char *path, const char *text);

#define ASSERT_OK(call) cr_assert_eq(call, TC_OK, "%s", tc_error_message())

#define ASSERT_CONTAINS(text, part) cr_assert(strstr(text, part), "no \"%s\" in: %s", part, text)

#define ASSERT_FAILS(call, status, words)                                                          \
    do {                                                                                           \
        cr_assert_eq(call, status, "%s", tc_error_message());                                      \
        ASSERT_CONTAINS(tc_error_message(), words);                                                \
    } while (0)

#endif
