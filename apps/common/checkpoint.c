#include "checkpoint.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "core/clock.h"
#include "progress.h"

static const double LEAST_SECONDS_BETWEEN_SAVES = 5;
/* A large model is saved less often, so that saving takes no more than this share of a run. */
static const double MOST_SHARE_OF_TIME = 0.02;

int checkpoint_resumes;

static atomic_int interrupted_at; /* in whole seconds of the clock; 0 until a signal comes */

static struct {
    char path[PATH_MAX], backup_path[PATH_MAX];
    bool is_ours; /* this run wrote the file, or went on from it */
    CheckpointSaver *save;
    const void *state;
    double due;
} checkpoint;

tc_status checkpoint_name(const char *model_path) {
    REQUIRE(model_path, "expected -o MODEL, the file to write");
    if (snprintf(checkpoint.path, PATH_MAX, "%s.checkpoint", model_path) >= PATH_MAX ||
        snprintf(checkpoint.backup_path, PATH_MAX, "%s.checkpoint~", model_path) >= PATH_MAX)
        return FAIL(TC_FILE_FAILED, "the model's path is too long");
    return TC_OK;
}

const char *checkpoint_path(void) {
    return checkpoint.path;
}

bool checkpoint_is_wanted(tc_listener listener) {
    checkpoint.is_ours = checkpoint_resumes && access(checkpoint.path, F_OK) == 0;
    if (checkpoint_resumes && !checkpoint.is_ours)
        listener_tell(listener, "there is no %s, so training starts afresh", checkpoint.path);
    return checkpoint.is_ours;
}

/* `timeout` sends its signal twice at once, which is no sign of impatience. */
static void note_interruption(int number) {
    const int now = (int)clock_seconds() + 1;
    int first = 0;
    if (!atomic_compare_exchange_strong(&interrupted_at, &first, now) && now > first + 1) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void checkpoint_watch(CheckpointSaver *save, const void *state) {
    checkpoint.save = save;
    checkpoint.state = state;
    checkpoint.due = clock_seconds() + LEAST_SECONDS_BETWEEN_SAVES;
    const struct sigaction noting = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &noting, NULL);
    sigaction(SIGTERM, &noting, NULL);
    signal(SIGPIPE, SIG_IGN); /* Ctrl-C also ends the `tee` that reads our messages */
}

static tc_status save_now(void) {
    /* Forgetting --resume must not cost the earlier run's work. */
    const bool sets_aside =
        !checkpoint.is_ours && rename(checkpoint.path, checkpoint.backup_path) == 0;
    const tc_status status = checkpoint.save(checkpoint.state, checkpoint.path);
    checkpoint.is_ours |= status == TC_OK;
    if (sets_aside && status != TC_OK) {
        rename(checkpoint.backup_path, checkpoint.path);
    } else if (sets_aside) {
        progress_erase();
        command_say("an earlier run's checkpoint is now %s", checkpoint.backup_path);
    }
    return status;
}

void checkpoint_offer(void) {
    const double started = clock_seconds();
    if (!checkpoint.save || started < checkpoint.due)
        return;
    if (save_now() != TC_OK) {
        progress_erase();
        command_say("warning: no checkpoint: %s", tc_error_message());
    }
    const double ended = clock_seconds();
    checkpoint.due =
        ended + fmax(LEAST_SECONDS_BETWEEN_SAVES, (ended - started) / MOST_SHARE_OF_TIME);
}

bool checkpoint_may_go_on(void) {
    return !atomic_load(&interrupted_at);
}

tc_status checkpoint_conclude(tc_status status, int done, const char *unit) {
    progress_erase();
    if (status != TC_CANCELLED || !checkpoint.save)
        return status;
    TRY(save_now());
    return FAIL(status, "stopped after %d %s, which are in %s; add --resume to go on", done, unit,
                checkpoint.path);
}

void checkpoint_remove(void) {
    if (checkpoint.is_ours)
        unlink(checkpoint.path);
}
