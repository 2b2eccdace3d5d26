#include "dataset/reading.h"

#include <string.h>

#include "core/memory.h"
#include "core/threads.h"

/* What a thread has to tell of one picture. */
typedef struct Outcome {
    tc_status status;
    char *message;
    tc_picture_info picture;
} Outcome;

static size_t image_size(const tc_fit *fit) {
    return (size_t)fit->width * fit->height * fit->channels;
}

static bool is_near(int side, int span) {
    return side <= 2.0 * span && 2.0 * side >= span;
}

static tc_status read_one(Intake intake, const char *path, float *image, tc_picture_info *picture) {
    TRY(tc_picture_load(path, intake.fit, image, picture));
    const int span = intake.span;
    if (span && !(is_near(picture->width, span) && is_near(picture->height, span)))
        return FAIL(TC_BAD_DATA,
                    "%s: is %dx%d, but the model's patches are about %dx%d; to search a whole "
                    "slice, use `scan`",
                    path, picture->width, picture->height, span, span);
    return TC_OK;
}

static void read_in_parallel(Intake intake, const char *const *paths, size_t count, int threads,
                             float *images, Outcome *outcomes) {
    threads_prepare();
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        Outcome *outcome = &outcomes[i];
        outcome->status =
            read_one(intake, paths[i], images + i * image_size(intake.fit), &outcome->picture);
        if (outcome->status != TC_OK)
            outcome->message = memory_printf("%s", tc_error_message());
    }
}

tc_status reading_append(Intake intake, const char *const *paths, size_t first, size_t end,
                         tc_reading *reading, float *images, size_t *sources, size_t *kept) {
    const tc_listener listener = reading->watcher.listener;
    const size_t size = image_size(intake.fit);
    float *fresh = images + *kept * size;
    AUTO_FREE Outcome *outcomes = NULL;
    TRY(ALLOCATE(outcomes, end - first));
    const int threads = reading->threads > 0 ? reading->threads : threads_available();
    read_in_parallel(intake, paths + first, end - first, threads, fresh, outcomes);

    tc_status status = TC_OK;
    for (size_t i = first; i < end; i++, fresh += size) {
        const Outcome *outcome = &outcomes[i - first];
        if (outcome->status == TC_OUT_OF_MEMORY) { /* no fault of the picture's */
            status = FAIL(TC_OUT_OF_MEMORY, "%s: out of memory while it was read", paths[i]);
        } else if (outcome->status != TC_OK) {
            listener_tell(listener, "%s", outcome->message ? outcome->message : paths[i]);
            reading->unreadable++;
        }
        memory_free(outcome->message);
        if (outcome->status != TC_OK)
            continue;
        if (outcome->picture.units == TC_UNITS_HOUNSFIELD &&
            intake.fit->ct_window.white == intake.fit->ct_window.black)
            listener_tell(listener, "%s: warning: it is CT, but the model has no CT window",
                          paths[i]);
        if (intake.classifier)
            tc_classifier_is_surprised(intake.classifier, fresh, paths[i], listener);
        memmove(images + *kept * size, fresh, size * sizeof *fresh);
        sources[(*kept)++] = i;
    }
    return status;
}

tc_status reading_report_progress(const tc_reading *reading, size_t done, size_t count) {
    const tc_watcher *watcher = &reading->watcher;
    if (watcher->progress &&
        !watcher->progress(watcher->context, (double)done / (double)count, NULL))
        return FAIL(TC_CANCELLED, "reading was stopped after %zu of %zu pictures", done, count);
    return TC_OK;
}
