/* Tercet's other shared libraries take private copies of the internals that they call. This file
 * has only public names, so it is never copied, and a thread has one message among them all. */
#include <string.h>

#include "core/status.h"

static _Thread_local char message[MESSAGE_BYTES];

const char *tc_error_message(void) {
    return message;
}

void tc_error_set(const char *text) {
    const size_t length = strnlen(text, sizeof message - 1);
    memmove(message, text, length);
    message[length] = '\0';
}
