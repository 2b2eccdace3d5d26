/* How Tercet reports: a status from every call that can fail, and notices by callback.
 *
 * The library never prints and never aborts. After a failure, outputs that would have received a
 * new handle are NULL and nothing is left to release. Every destroy function accepts NULL. */
#ifndef TERCET_STATUS_H
#define TERCET_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tc_status {
    TC_OK = 0,
    TC_INVALID,       /* an argument breaks the function's contract */
    TC_OUT_OF_MEMORY, /* on the host or on the device */
    TC_TOO_LARGE,     /* past a stated limit */
    TC_UNAVAILABLE,   /* a device, driver or plugin is absent; the message says what to install */
    TC_DEVICE_FAILED, /* the message names the driver call, with its build log if it has one */
    TC_FORKED,        /* a driver was started by the parent process and cannot be used here */
    TC_FILE_FAILED,   /* a file could not be opened, read or written */
    TC_BAD_DATA,      /* a file or array holds something other than it should */
    TC_DIVERGED,      /* training produced a loss or weight that is not finite */
    TC_CANCELLED      /* a callback asked to stop */
} tc_status;

/* What went wrong in this thread's latest failed call, as one readable sentence. Valid until the
 * thread's next call into the library. */
const char *tc_error_message(void);

/* Sets that message, as a callback may before it returns a failure of its own. */
void tc_error_set(const char *text);

/* Receives one line that is worth telling the user, but is no failure. */
typedef struct tc_listener {
    void (*notice)(void *context, const char *line); /* NULL to hear nothing */
    void *context;
} tc_listener;

/* The library's version, as "major.minor.patch". */
const char *tc_version(void);

#ifdef __cplusplus
}
#endif
#endif
