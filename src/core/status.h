/* Failing with a message, and passing a failure on. */
#ifndef TERCET_CORE_STATUS_H
#define TERCET_CORE_STATUS_H

#include "tercet/status.h"

/* Room for a path and the first screens of a compiler's log. */
enum {
    MESSAGE_BYTES = 8192
};

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Sets this thread's message. The arguments may include tc_error_message(), to add context. */
PRINTF_LIKE(1) void status_explain(const char *format, ...);

/* A macro, so that readers and analysers both see which status is returned. */
#define FAIL(status, ...) (status_explain(__VA_ARGS__), (status))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const tc_status tried_ = (call);                                                           \
        if (tried_ != TC_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* Checks a public function's contract. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(TC_INVALID, __VA_ARGS__);                                                  \
    } while (0)

PRINTF_LIKE(2) void listener_tell(tc_listener listener, const char *format, ...);

#endif
