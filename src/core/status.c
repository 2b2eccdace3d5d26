#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for a path and the first screens of a compiler's log. */
enum {
    MESSAGE_BYTES = 8192
};

static _Thread_local char message[MESSAGE_BYTES];

const char *tc_error_message(void) {
    return message;
}

const char *tc_version(void) {
    return TERCET_VERSION;
}

void status_explain(const char *format, ...) {
    char draft[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft, sizeof draft, format, arguments);
    va_end(arguments);
    memcpy(message, draft, strlen(draft) + 1);
}

void listener_tell(tc_listener listener, const char *format, ...) {
    if (!listener.notice)
        return;
    char line[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    listener.notice(listener.context, line);
}
