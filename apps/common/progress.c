#include "common/progress.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "core/clock.h"

static const char full_bar[] = "##############################";
static const double seconds_between_draws = 0.1;

static struct {
    const char *task;
    double started, drawn;
    bool is_visible;
} bar;

void progress_show(const char *task, double done) {
    const double now = clock_seconds();
    if (task != bar.task) {
        bar.task = task;
        bar.started = bar.drawn = now;
    }
    if (now - bar.drawn < seconds_between_draws || done <= 0)
        return;
    bar.drawn = now;
    if (!isatty(STDERR_FILENO))
        return;
    const int width = sizeof full_bar - 1;
    const long left = lround((now - bar.started) * (1 - done) / done);
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%  %ld:%02ld left\033[K", task, width, (int)(done * width),
            full_bar, 100 * done, left / 60, left % 60);
    fflush(stderr);
    bar.is_visible = true;
}

void progress_erase(void) {
    if (!bar.is_visible)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    bar.is_visible = false;
}
