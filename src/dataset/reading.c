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

static void read_in_parallel(const tc_fit *fit, const char *const *paths, size_t count, int threads,
                             float *images, Outcome *outcomes) {
    threads_prepare();
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        Outcome *outcome = &outcomes[i];
        outcome->status =
            tc_picture_load(paths[i], fit, images + i * image_size(fit), &outcome->picture);
        if (outcome->status != TC_OK)
            outcome->message = memory_printf("%s", tc_error_message());
    }
}

tc_status reading_append(const tc_fit *fit, const tc_classifier *classifier,
                         const char *const *paths, size_t first, size_t end, tc_reading *reading,
                         float *images, size_t *sources, size_t *kept) {
    const tc_listener listener = reading->watcher.listener;
    const size_t size = image_size(fit);
    float *fresh = images + *kept * size;
    AUTO_FREE Outcome *outcomes = NULL;
    TRY(ALLOCATE(outcomes, end - first));
    const int threads = reading->threads > 0 ? reading->threads : threads_available();
    read_in_parallel(fit, paths + first, end - first, threads, fresh, outcomes);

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
            fit->ct_window.white == fit->ct_window.black)
            listener_tell(listener, "%s: warning: it is CT, but the model has no CT window",
                          paths[i]);
        if (classifier)
            tc_classifier_is_surprised(classifier, fresh, paths[i], listener);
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
