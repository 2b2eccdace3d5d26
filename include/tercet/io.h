/* Users' own files: pictures, stacks, folders and tables. This is the library tercet-io.
 *
 * Any number of threads may call these functions at once, each on its own handle. A message that
 * concerns a file starts with its path. docs/files.md gives the rules format by format. */
#ifndef TERCET_IO_H
#define TERCET_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tercet/pixels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Past these and TC_MAX_SIDE, TC_TOO_LARGE. The size of a picture's file is not limited. */
enum {
    TC_MAX_FRAME_PIXELS = 1 << 30, /* such as 32768 x 32768 */
    TC_MAX_PIECE_BYTES = 1 << 30,  /* of samples that a format allows only to be decoded together */
    TC_MAX_TABLE_MIB = 16 << 10
};

/* ---- Reading pictures ----
 *
 * A picture is one or more frames, seen upright: x runs right and y down. Values lie row by row,
 * with a pixel's channels side by side, and higher is brighter. */

typedef struct tc_picture tc_picture;

typedef enum tc_format {
    TC_FORMAT_PNG,
    TC_FORMAT_JPEG,
    TC_FORMAT_TIFF,
    TC_FORMAT_BMP,
    TC_FORMAT_PNM,
    TC_FORMAT_DICOM,
    TC_FORMAT_NIFTI,
    TC_FORMAT_NPY
} tc_format;

typedef enum tc_units {
    TC_UNITS_LEVELS,     /* brightness, from unsigned samples */
    TC_UNITS_HOUNSFIELD, /* the file says that it is CT */
    TC_UNITS_UNKNOWN     /* signed or floating-point samples, which may be CT */
} tc_units;

typedef struct tc_picture_info {
    tc_format format;
    const char *format_name;
    int width, height, frames;
    int channels; /* 1 for grey, 3 for RGB */
    int bits;     /* of a stored sample */
    tc_units units;
    double spacing[3]; /* between columns, rows and frames, in mm; 0 where the file does not say */
} tc_picture_info;

typedef struct tc_picture_options {
    bool labels;          /* a palette file gives its indices, in one channel, and not colours */
    tc_listener listener; /* hears of gaps in a series, and of files and pages left out */
} tc_picture_options;

/* Opens a file, whose format is known by its content, or a folder of slices as one stack. Only
 * headers are read. `options` may be NULL. TC_UNAVAILABLE if the format's plugin is absent. */
tc_status tc_picture_open(const char *path, const tc_picture_options *options,
                          tc_picture **picture);
void tc_picture_close(tc_picture *picture);

/* Valid until the picture is closed. */
const tc_picture_info *tc_picture_describe(const tc_picture *picture);

/* Writes rows * width * channels values, in the file's real units. Any order of calls works; top
 * to bottom and frame after frame takes the least time and memory. A file that is damaged or cut
 * short gives TC_BAD_DATA, at the latest with the rows concerned. */
tc_status tc_picture_read(tc_picture *picture, int frame, int first_row, int rows, float *values);

/* ---- Pictures as a model's input ---- */

/* Says which values are black and white, so that a film looks the same however it was saved.
 *
 * Hounsfield units get `ct_window`, or -1000 to 1000 if that is all zero. Unknown units get it too
 * unless it is all zero, so give one only for a model of CT. Levels span the depth that the file
 * states: 0 to 255, 0 to 4095 and so on. Where it states none, or only a 16-bit container, the
 * whole picture is read once to find the least usual depth that holds it. */
tc_status tc_picture_window(tc_picture *picture, tc_window ct_window, tc_window *window);

/* As tc_pixels_fit, with the window above. The same pixels give the same bits in any format.
 * TC_BAD_DATA if a pixel is NaN or infinite. */
tc_status tc_picture_fit(tc_picture *picture, int frame, const tc_fit *fit, float *values);

/* Opens, fits and closes a picture that must have one frame. `info` may be NULL. */
tc_status tc_picture_load(const char *path, const tc_fit *fit, float *values,
                          tc_picture_info *info);

/* ---- Writing pictures ---- */

typedef struct tc_writer tc_writer;

typedef enum tc_pixel {
    TC_PIXEL_GREY8,
    TC_PIXEL_GREY16, /* uint16_t */
    TC_PIXEL_RGB8,
    TC_PIXEL_PALETTE8 /* an index a byte; NIfTI keeps the indices only */
} tc_pixel;

typedef struct tc_canvas {
    tc_pixel pixel;
    const uint8_t *palette; /* red, green and blue of each of `colours` entries, 256 at most */
    int colours;

    /* The picture that the new one must lie over. It gives the size, the voxel size and, for
     * NIfTI, the axes and position. If NULL, the fields below give the size. */
    const tc_picture *over;
    int width, height, frames; /* 0 frames means 1 */
} tc_canvas;

/* ".nii.gz" for NIfTI, ".tif" for TIFF and any other stack, and otherwise ".png". */
const char *tc_picture_mask_extension(const tc_picture *picture);

/* The path's ending chooses the format: .png, .tif, .tiff, .nii or .nii.gz. The writer keeps no
 * reference to the canvas, and refuses to replace a file of the picture that it lies over. */
tc_status tc_writer_create(const char *path, const tc_canvas *canvas, tc_writer **writer);

/* Takes the next upright rows. They may run on from one frame into the next. */
tc_status tc_writer_append(tc_writer *writer, const void *pixels, size_t rows);

/* Puts the file in place, once it has all its rows. Until then `path` is untouched. */
tc_status tc_writer_finish(tc_writer *writer);
void tc_writer_destroy(tc_writer *writer);

/* All of the above, for pixels that are in memory. */
tc_status tc_picture_write(const char *path, const tc_canvas *canvas, const void *pixels);

/* ---- Folders ----
 *
 * Lists are in natural order (z9 before z10) whatever the locale. A file is a picture if its name
 * ends like one, in either case, or else if its content starts like one. Hidden files and what
 * desktops leave behind are passed over in silence; the listener hears of other files left out. */

typedef struct tc_files {
    size_t count;
    char **paths;
    int *classes; /* for each path, an index into class_names; NULL without classes */
    int class_count;
    char **class_names;
} tc_files;

/* The pictures in a folder and, if `nested`, in all folders below it. There may be none. A path
 * that is no folder gives a list of itself. */
tc_status tc_files_list(const char *path, bool nested, tc_listener listener, tc_files **files);

/* Each folder in `folder` is a class, with all pictures below it. One with none is left out, with
 * a notice. TC_BAD_DATA if that leaves no class. */
tc_status tc_files_list_classes(const char *folder, tc_listener listener, tc_files **files);
void tc_files_destroy(tc_files *files);

/* ---- Tables ----
 *
 * UTF-8 text, with commas, semicolons, tabs, bars or spaces between cells, as programs and
 * spreadsheets save it. Empty rows and columns, and titles above the header, are dropped. A table
 * is never changed once read, so threads may share it. */

typedef struct tc_table tc_table;

typedef enum tc_header {
    TC_HEADER_DETECT, /* the first row names the columns unless it looks like the rows below */
    TC_HEADER_PRESENT,
    TC_HEADER_ABSENT
} tc_header;

/* Zero in any field means "find out". */
typedef struct tc_table_options {
    char separator;
    char decimal_mark; /* '.' or ','; needed only if every such number is like 1,234 */
    tc_header header;
    int threads;
    tc_listener listener; /* hears of titles and row numbers that were dropped */
} tc_table_options;

typedef struct tc_table_info {
    size_t rows, columns; /* without the header */
    bool has_header;
    const char *const *names; /* "1", "2"... for columns that have none */
} tc_table_info;

/* `options` may be NULL. */
tc_status tc_table_read(const char *path, const tc_table_options *options, tc_table **table);
void tc_table_destroy(tc_table *table);
const tc_table_info *tc_table_describe(const tc_table *table);

/* Finds a column by name: exactly, or else in any case. The message of a failure lists the names
 * that there are. */
tc_status tc_table_find(const tc_table *table, const char *name, size_t *column);

/* A cell without its quotes and outer spaces, valid as long as the table; NULL outside it. */
const char *tc_table_text(const tc_table *table, size_t row, size_t column);

/* The row's number as a spreadsheet shows it, for messages. */
size_t tc_table_row_number(const tc_table *table, size_t row);

/* Whether most of the column's first cells that are not missing hold numbers. */
bool tc_table_is_numeric(const tc_table *table, size_t column);

typedef enum tc_missing {
    TC_MISSING_REFUSED,
    TC_MISSING_AS_NAN /* empty cells, NA, N/A, #N/A, NaN, null, None, ? and - */
} tc_missing;

/* Writes rows * count numbers, row by row, from the columns given, in any locale. TC_BAD_DATA
 * names the row and column of the first cell that is not a finite number. */
tc_status tc_table_numbers(const tc_table *table, const size_t *columns, size_t count,
                           tc_missing missing, float *values);

#ifdef __cplusplus
}
#endif
#endif
