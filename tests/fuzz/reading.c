#include "core/memory.h"
#include "fuzz.h"
#include "tercet/io.h"
#include "tercet/records.h"

enum {
    MOST_VALUES = 1 << 16
};

/* Room for exactly what is asked, so that a sanitizer sees one value too many. */
static void read_frames(tc_picture *picture) {
    const tc_picture_info *info = tc_picture_describe(picture);
    const double count = (double)info->width * info->height * info->channels;
    AUTO_FREE float *values = NULL;
    if (count * info->frames > MOST_VALUES || ALLOCATE(values, (size_t)count) != TC_OK)
        return;
    fuzz_affords(tc_picture_read(picture, info->frames - 1, 0, info->height, values));
    fuzz_affords(tc_picture_read(picture, 0, info->height / 2, 1, values));
    fuzz_affords(tc_picture_fit(picture, 0, &(tc_fit){3, 2, .channels = 1}, (float[6]){0}));
}

void fuzz_read_picture(const char *path) {
    tc_picture *picture;
    if (fuzz_accepts(tc_picture_open(path, NULL, &picture)))
        read_frames(picture);
    tc_picture_close(picture);
}

void fuzz_read_records(const char *path) {
    tc_records *records;
    if (!fuzz_accepts(tc_records_open(&path, 1, &(tc_records_options){.threads = 1}, &records)))
        return;
    const tc_rows *rows = &tc_records_describe(records)->rows;
    AUTO_FREE float *values = NULL;
    if (rows->count <= (size_t)(MOST_VALUES / rows->columns) &&
        ALLOCATE(values, rows->count * rows->columns) == TC_OK) {
        fuzz_accepts(rows->read(rows->context, rows->count - 1, 1, values));
        fuzz_accepts(rows->read(rows->context, 0, rows->count, values));
    }
    tc_records_close(records);
}
