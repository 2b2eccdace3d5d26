#include "io/format.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/library.h"
#include "core/memory.h"
#include "io/plugin.h"

typedef struct Format {
    const char *name;
    const char *endings[4];
    const Codec *built_in;
    const char *plugin, *package;
} Format;

static const Format formats[] = {
    [TC_FORMAT_PNG] = {"PNG", {".png"}, .built_in = &png_codec},
    [TC_FORMAT_JPEG] = {"JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, .built_in = &jpeg_codec},
    [TC_FORMAT_TIFF] = {"TIFF", {".tif", ".tiff"}, .plugin = "tiff", .package = "libtiff-dev"},
    [TC_FORMAT_BMP] = {"BMP", {".bmp"}, .plugin = "bmp", .package = "libstb-dev"},
    [TC_FORMAT_PNM] = {"PNM", {".pgm", ".ppm", ".pbm", ".pnm"}, .built_in = &pnm_codec},
    [TC_FORMAT_DICOM] = {"DICOM", {".dcm", ".dicom"}, .plugin = "dicom", .package = "libgdcm-dev"},
    [TC_FORMAT_NIFTI] = {"NIfTI",
                         {".nii", ".nii.gz"},
                         .plugin = "nifti",
                         .package = "libnifti2-dev"},
    [TC_FORMAT_NPY] = {"NumPy", {".npy"}, .built_in = &npy_codec},
};

enum {
    HEAD_BYTES = 352 /* as far as NIfTI-1's mark */
};

#define HAS_MARK(head, offset, mark) (memcmp((head) + (offset), mark, sizeof(mark) - 1) == 0)

/* Old DICOM has no preamble. It starts with a low element of group 2 or 8, and then a type or a
 * short length. */
static bool starts_with_dicom_element(const uint8_t *head) {
    const bool has_type = isupper(head[4]) && isupper(head[5]);
    const bool has_length = head[5] == 0 && head[6] == 0 && head[7] == 0;
    return (head[0] == 2 || head[0] == 8) && head[1] == 0 && head[3] == 0 &&
           (has_type || has_length);
}

static bool is_bmp(const uint8_t *head) {
    return HAS_MARK(head, 0, "BM") && head[14] >= 12 && HAS_MARK(head, 15, "\0\0\0");
}

static bool is_tiff(const uint8_t *head) {
    return HAS_MARK(head, 0, "II*\0") || HAS_MARK(head, 0, "MM\0*") || HAS_MARK(head, 0, "II+\0") ||
           HAS_MARK(head, 0, "MM\0+");
}

static bool recognise(const uint8_t *head, tc_format *format) {
    /* DICOM comes first, because its preamble may hold another format's mark. */
    if (HAS_MARK(head, 128, "DICM") || starts_with_dicom_element(head))
        *format = TC_FORMAT_DICOM;
    else if (HAS_MARK(head, 0, "\x89PNG"))
        *format = TC_FORMAT_PNG;
    else if (HAS_MARK(head, 0, "\xff\xd8\xff"))
        *format = TC_FORMAT_JPEG;
    else if (is_tiff(head))
        *format = TC_FORMAT_TIFF;
    else if (is_bmp(head))
        *format = TC_FORMAT_BMP;
    else if (head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && isspace(head[2]))
        *format = TC_FORMAT_PNM;
    else if (HAS_MARK(head, 0, "\x93NUMPY"))
        *format = TC_FORMAT_NPY;
    else if (HAS_MARK(head, 344, "n+1\0") || HAS_MARK(head, 4, "n+2\0") ||
             HAS_MARK(head, 0, "\x1f\x8b"))
        *format = TC_FORMAT_NIFTI;
    else
        return false;
    return true;
}

static tc_status read_head(int file, const char *path, uint8_t *head, int64_t *file_size) {
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: not a regular file", path);
    if (read(file, head, HEAD_BYTES) < 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
    *file_size = facts.st_size;
    return facts.st_size ? TC_OK : FAIL(TC_BAD_DATA, "%s: the file is empty", path);
}

tc_status format_of_file(const char *path, tc_format *format, int64_t *file_size) {
    /* Opening a pipe would otherwise wait for a writer. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
    uint8_t head[HEAD_BYTES] = {0};
    const tc_status status = read_head(file, path, head, file_size);
    close(file);
    TRY(status);
    if (!recognise(head, format))
        return FAIL(TC_BAD_DATA, "%s: not a PNG, JPEG, TIFF, BMP, PNM, DICOM, NIfTI or .npy file",
                    path);
    return TC_OK;
}

bool name_ends_with(const char *name, const char *ending) {
    const size_t length = strlen(name);
    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

bool format_of_name(const char *path, tc_format *format) {
    for (size_t f = 0; f < COUNT_OF(formats); f++)
        for (size_t e = 0; e < COUNT_OF(formats[f].endings) && formats[f].endings[e]; e++)
            if (name_ends_with(path, formats[f].endings[e])) {
                *format = (tc_format)f;
                return true;
            }
    return false;
}

const char *format_name(tc_format format) {
    return formats[format].name;
}

tc_status format_codec(tc_format format, const char *path, const Codec **codec) {
    static const Codec *_Atomic loaded[COUNT_OF(formats)];
    const Format *known = &formats[format];
    *codec = known->built_in ? known->built_in : loaded[format];
    if (*codec)
        return TC_OK;
    if (!library_can_load())
        return FAIL(TC_UNAVAILABLE,
                    "%s: %s needs a plugin, which a program linked with -static cannot load", path,
                    known->name);
    *codec = plugin_load(known->plugin, "tercet_codec");
    if (!*codec)
        return FAIL(TC_UNAVAILABLE, "%s: %s needs a plugin; install %s and build Tercet again (%s)",
                    path, known->name, known->package, tc_error_message());
    loaded[format] = *codec;
    return TC_OK;
}
