/* What reading and writing TIFF share: libtiff's handle and errors, and ImageJ's description. */
#ifndef TERCET_PLUGINS_TIFF_FILE_H
#define TERCET_PLUGINS_TIFF_FILE_H

#include <tiffio.h>

#include "io/codec.h"

/* Must not move while it is open. */
typedef struct TiffFile {
    TIFF *tiff;
    bool lacks_a_tag;    /* whose value lies past the end of the file */
    char complaint[200]; /* libtiff's first since this was last cleared */
} TiffFile;

tc_status tiff_file_open(TiffFile *file, const char *path, const char *mode);
void tiff_file_close(TiffFile *file);
tc_status tiff_file_fail(const TiffFile *file);

/* The current page's description, or "". */
const char *tiff_description(TIFF *tiff);
bool tiff_is_imagej(const char *description);

/* In mm, from ImageJ's or OME's description, or else from the resolution tags. */
void tiff_find_spacing(TIFF *tiff, double spacing[3]);

/* The number after `key` in `text`, or 0. */
double tiff_number_after(const char *text, const char *key);

tc_status tiff_open(const char *path, int64_t file_size, Raster *raster, void **state);
tc_status tiff_read(void *state, int frame, int first_row, int rows, void *samples);
void tiff_close(void *state);

tc_status tiff_create(const char *path, const Sheet *sheet, void **state);
tc_status tiff_write_row(void *state, int frame, int row, const void *pixels);
tc_status tiff_finish(void *state);
void tiff_discard(void *state);

#endif
