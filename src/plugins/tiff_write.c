/* Writing TIFF: Deflate strips, a page a frame, with the voxel size where ImageJ looks for it. */
#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "plugins/tiff_file.h"

enum {
    STRIP_BYTES = 256 << 10,
    DIRECTORY_BYTES = 4096, /* at most, with a palette */
    COMPRESSION_LEVEL = 2
};

typedef struct TiffWriter {
    TiffFile file;
    Sheet sheet;
    uint16_t palette[3][256];
    char description[1024];
    float resolution[2];
    uint16_t resolution_unit;
    int strip_rows;
    uint8_t *strip;
} TiffWriter;

static void describe(TiffWriter *self, const char *text, size_t length) {
    const size_t used = strlen(self->description);
    snprintf(self->description + used, sizeof self->description - used, "%.*s\n", (int)length,
             text);
}

/* Keeps the model's own units, and its division of frames into channels, slices and times. */
static bool copy_calibration(TiffWriter *self, TIFF *model) {
    static const char *const keys[] = {
        "\nchannels=", "\nslices=",  "\nframes=",  "\nhyperstack=", "\nunit=",
        "\nyunit=",    "\nzunit=",   "\nspacing=", "\ntunit=",      "\nfinterval=",
        "\nxorigin=",  "\nyorigin=", "\nzorigin="};
    const char *description = tiff_description(model);
    if (!tiff_is_imagej(description))
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *line = strstr(description, keys[i]);
        if (line)
            describe(self, line + 1, strcspn(line + 1, "\n"));
    }
    TIFFGetField(model, TIFFTAG_XRESOLUTION, &self->resolution[0]);
    TIFFGetField(model, TIFFTAG_YRESOLUTION, &self->resolution[1]);
    TIFFGetField(model, TIFFTAG_RESOLUTIONUNIT, &self->resolution_unit);
    return true;
}

static void calibrate_in_mm(TiffWriter *self) {
    const double *spacing = self->sheet.spacing;
    char line[64];
    describe(self, line, snprintf(line, sizeof line, "slices=%d", self->sheet.frames));
    if (!(spacing[0] > 0 && spacing[1] > 0))
        return;
    self->resolution[0] = (float)(1 / spacing[0]);
    self->resolution[1] = (float)(1 / spacing[1]);
    describe(self, line, snprintf(line, sizeof line, "unit=mm"));
    if (spacing[2] > 0) {
        snprintf(line, sizeof line, "spacing=%.9g", spacing[2]);
        for (char *comma; (comma = strchr(line, ','));) /* whatever the locale */
            *comma = '.';
        describe(self, line, strlen(line));
    }
}

static tc_status calibrate(TiffWriter *self) {
    snprintf(self->description, sizeof self->description, "ImageJ=1.11a\nimages=%d\n",
             self->sheet.frames);
    self->resolution_unit = RESUNIT_NONE;
    TiffFile model = {0};
    if (self->sheet.model)
        TRY(tiff_file_open(&model, self->sheet.model, "rm"));
    if (!model.tiff || !copy_calibration(self, model.tiff))
        calibrate_in_mm(self);
    tiff_file_close(&model);
    return TC_OK;
}

/* The choice comes before the data, so it allows for pixels that do not compress. */
static bool needs_big_tiff(const Sheet *sheet) {
    const double frame_bytes = 1.01 * (double)sheet->row_bytes * sheet->height + DIRECTORY_BYTES;
    return frame_bytes * sheet->frames > UINT32_MAX;
}

tc_status tiff_create(const char *path, const Sheet *sheet, void **state) {
    TiffWriter *self;
    TRY(ALLOCATE(self, 1));
    *state = self;
    self->sheet = *sheet;
    for (int i = 0; sheet->pixel == TC_PIXEL_PALETTE8 && i < 3 * sheet->colours; i++)
        self->palette[i % 3][i / 3] = (uint16_t)(sheet->palette[i] * 257);
    self->strip_rows = (int)(STRIP_BYTES / sheet->row_bytes) + 1;
    if (self->strip_rows > sheet->height)
        self->strip_rows = sheet->height;
    TRY(ALLOCATE(self->strip, self->strip_rows * sheet->row_bytes));
    TRY(calibrate(self));
    return tiff_file_open(&self->file, path, needs_big_tiff(sheet) ? "w8" : "w");
}

static void start_page(TiffWriter *self, int frame) {
    static const int photometrics[] = {[TC_PIXEL_GREY8] = PHOTOMETRIC_MINISBLACK,
                                       [TC_PIXEL_GREY16] = PHOTOMETRIC_MINISBLACK,
                                       [TC_PIXEL_RGB8] = PHOTOMETRIC_RGB,
                                       [TC_PIXEL_PALETTE8] = PHOTOMETRIC_PALETTE};
    TIFF *tiff = self->file.tiff;
    const Sheet *sheet = &self->sheet;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, sheet->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, sheet->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, sheet->pixel == TC_PIXEL_GREY16 ? 16 : 8);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, sheet->pixel == TC_PIXEL_RGB8 ? 3 : 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometrics[sheet->pixel]);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, self->strip_rows);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, COMPRESSION_LEVEL);
    if (sheet->pixel == TC_PIXEL_PALETTE8)
        TIFFSetField(tiff, TIFFTAG_COLORMAP, self->palette[0], self->palette[1], self->palette[2]);
    if (self->resolution[0] > 0 && self->resolution[1] > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, (double)self->resolution[0]);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, (double)self->resolution[1]);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, self->resolution_unit);
    }
    if (frame == 0)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, self->description);
}

static tc_status outcome(const TiffWriter *self, bool is_written) {
    if (is_written && !self->file.complaint[0])
        return TC_OK;
    return FAIL(TC_FILE_FAILED, "could not be written: %s", self->file.complaint);
}

tc_status tiff_write_row(void *state, int frame, int row, const void *pixels) {
    TiffWriter *self = state;
    TIFF *tiff = self->file.tiff;
    const size_t row_bytes = self->sheet.row_bytes;
    if (row == 0)
        start_page(self, frame);
    const int held = row % self->strip_rows + 1;
    memcpy(self->strip + (held - 1) * row_bytes, pixels, row_bytes);
    const bool ends_page = row + 1 == self->sheet.height;
    if (held == self->strip_rows || ends_page)
        TRY(outcome(self, TIFFWriteEncodedStrip(tiff, row / self->strip_rows, self->strip,
                                                (tmsize_t)(held * row_bytes)) >= 0));
    return outcome(self, !ends_page || TIFFWriteDirectory(tiff));
}

tc_status tiff_finish(void *state) {
    TiffWriter *self = state;
    return outcome(self, TIFFFlush(self->file.tiff));
}

void tiff_discard(void *state) {
    TiffWriter *self = state;
    tiff_file_close(&self->file);
    memory_free(self->strip);
    memory_free(self);
}
