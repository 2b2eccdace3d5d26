/* Pictures in files become a model's images here, and nowhere else. */
#ifndef TERCET_DATASET_READING_H
#define TERCET_DATASET_READING_H

#include "core/status.h"
#include "tercet/dataset.h"

/* What a model makes of pictures, and asks of them. */
typedef struct Intake {
    const tc_fit *fit;
    const tc_classifier *classifier; /* unless NULL, the listener hears of what surprises it */
    int span; /* unless 0, pictures are patches, which must be about as wide and high */
} Intake;

/* Appends to the `*kept` images that there are already those of paths `first` to `end` - 1 that
 * can be read, and to `sources` the index of each one's path. */
tc_status reading_append(Intake intake, const char *const *paths, size_t first, size_t end,
                         tc_reading *reading, float *images, size_t *sources, size_t *kept);

tc_status reading_report_progress(const tc_reading *reading, size_t done, size_t count);

#endif
