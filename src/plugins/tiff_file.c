#include "plugins/tiff_file.h"

#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "io/number.h"

const Codec tercet_codec = {tc_error_message,
                            {tiff_open, tiff_read, tiff_close},
                            {tiff_create, tiff_write_row, tiff_finish, tiff_discard}};

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments) {
    (void)tiff;
    (void)module;
    TiffFile *file = context;
    if (!file->complaint[0])
        vsnprintf(file->complaint, sizeof file->complaint, format, arguments);
    return 1;
}

/* libtiff only warns when a tag is lost, and its JPEG and fax decoders when pixels are. */
__attribute__((format(printf, 4, 0))) static int
on_warning(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments) {
    TiffFile *file = context;
    file->lacks_a_tag |= strncmp(format, "IO error", 8) == 0;
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        on_error(tiff, context, module, format, arguments);
    return 1;
}

tc_status tiff_file_open(TiffFile *file, const char *path, const char *mode) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, TC_MAX_PIECE_BYTES);
    file->tiff = TIFFOpenExt(path, mode, options);
    TIFFOpenOptionsFree(options);
    return file->tiff ? TC_OK : tiff_file_fail(file);
}

void tiff_file_close(TiffFile *file) {
    if (file->tiff)
        TIFFClose(file->tiff);
}

tc_status tiff_file_fail(const TiffFile *file) {
    return FAIL(TC_BAD_DATA, "the TIFF is damaged or cut short: %s", file->complaint);
}

const char *tiff_description(TIFF *tiff) {
    const char *text = NULL;
    return TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) && text ? text : "";
}

bool tiff_is_imagej(const char *description) {
    return strncmp(description, "ImageJ=", 7) == 0;
}

/* Up to the end of the line or the closing quote. Empty if the key is absent. */
static void copy_after(const char *text, const char *key, char value[40]) {
    const char *found = strstr(text, key);
    found = found ? found + strlen(key) : "";
    snprintf(value, 40, "%.*s", (int)strcspn(found, "\r\n\""), found);
}

double tiff_number_after(const char *text, const char *key) {
    char value[40 + NUMBER_PADDING] = "";
    double number;
    copy_after(text, key, value);
    return number_parse(value, '.', &number) ? number : 0;
}

static double mm_of_unit_after(const char *text, const char *key, double if_absent) {
    static const struct {
        const char *name;
        double mm;
    } units[] = {{"nm", 1e-6},      {"um", 1e-3},    {"micron", 1e-3},   {"microns", 1e-3},
                 {"\u00b5m", 1e-3}, {"\xb5m", 1e-3}, {"\\u00B5m", 1e-3}, {"mm", 1},
                 {"cm", 10},        {"inch", 25.4},  {"m", 1e3}};
    char name[40];
    copy_after(text, key, name);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(name, units[i].name) == 0)
            return units[i].mm;
    return *name ? 0 : if_absent;
}

void tiff_find_spacing(TIFF *tiff, double spacing[3]) {
    uint16_t tagged_unit = RESUNIT_NONE;
    float resolution[2] = {0};
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &tagged_unit);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution[0]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &resolution[1]);
    double unit = tagged_unit == RESUNIT_INCH ? 25.4 : 10.0 * (tagged_unit == RESUNIT_CENTIMETER);

    const char *description = tiff_description(tiff);
    if (tiff_is_imagej(description)) {
        unit = mm_of_unit_after(description, "\nunit=", unit);
        spacing[2] = tiff_number_after(description, "\nspacing=") *
                     mm_of_unit_after(description, "\nzunit=", unit);
    }
    for (int axis = 0; axis < 2; axis++)
        spacing[axis] = resolution[axis] > 0 ? unit / resolution[axis] : 0;

    static const char *const ome_keys[3][2] = {{"PhysicalSizeX=\"", "PhysicalSizeXUnit=\""},
                                               {"PhysicalSizeY=\"", "PhysicalSizeYUnit=\""},
                                               {"PhysicalSizeZ=\"", "PhysicalSizeZUnit=\""}};
    for (int axis = 0; axis < 3; axis++) {
        const double size = tiff_number_after(description, ome_keys[axis][0]);
        if (size > 0)
            spacing[axis] = size * mm_of_unit_after(description, ome_keys[axis][1], 1e-3);
    }
}
