#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>

const char *tc_version(void) {
    return TERCET_VERSION;
}

void status_explain(const char *format, ...) {
    char draft[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft, sizeof draft, format, arguments);
    va_end(arguments);
    tc_error_set(draft);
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
