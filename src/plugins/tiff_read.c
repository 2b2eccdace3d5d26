/* Reading TIFF, through libtiff: a strip or a row of tiles at a time. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/flat.h"
#include "plugins/tiff_file.h"

enum {
    /* A larger strip is decoded line by line, which is slower but takes little memory. */
    MOST_STRIP_BYTES = 16 << 20
};

/* What pages must share to be frames of one stack. It has no padding. */
typedef struct Page {
    uint32_t width, height;
    uint16_t samples, bits, format, photometric, orientation, is_converted;
} Page;

/* How the current page is cut into strips or tiles. */
typedef struct Cut {
    bool is_tiled, by_line;
    int width, height, planes;
    size_t row_bytes;
} Cut;

typedef struct Tiff {
    TiffFile file;
    int64_t file_size;
    Flat flat; /* for a stack with only one directory */
    Page page;
    int sample_bytes;
    size_t row_bytes;
    uint64_t *directories;
    int64_t frames;
    uint8_t *palette;

    int frame; /* whose directory is current, or -1 */
    Cut cut;
    uint8_t *block, *unpacked; /* one strip or tile, and one of its rows */
    uint8_t *band;             /* the rows that the latest strip or tiles cover */
    int band_start, band_end;
} Tiff;

/* libjpeg turns YCbCr into RGB. Other unusual colours go through libtiff's RGBA reader. */
static Page describe_page(TIFF *tiff) {
    Page page = {.photometric = PHOTOMETRIC_MINISBLACK};
    uint16_t compression = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &page.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    if (page.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        page.photometric = PHOTOMETRIC_RGB;
    page.is_converted = page.photometric >= PHOTOMETRIC_YCBCR;
    return page;
}

static tc_status check_data_is_there(const Tiff *self) {
    TIFF *tiff = self->file.tiff;
    const uint64_t size = (uint64_t)self->file_size;
    const uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    if (count > size)
        return FAIL_CUT_SHORT();
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        if (offset > size || TIFFGetStrileByteCount(tiff, i) > size - offset)
            return FAIL_CUT_SHORT();
    }
    return TC_OK;
}

static bool is_thumbnail(TIFF *tiff) {
    uint32_t type = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
    return type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static tc_status add_frame(Tiff *self) {
    if (self->frames % 1024 == 0) {
        uint64_t *more =
            memory_resized(self->directories, (size_t)self->frames + 1024, sizeof *more);
        if (!more)
            return TC_OUT_OF_MEMORY;
        self->directories = more;
    }
    self->directories[self->frames++] = TIFFCurrentDirOffset(self->file.tiff);
    return check_data_is_there(self);
}

/* libtiff takes a link that the end of the file cuts off for the end of the pages. */
static tc_status check_last_link(const Tiff *self) {
    TIFF *tiff = self->file.tiff;
    const bool is_big = TIFFIsBigTIFF(tiff);
    const int64_t start = (int64_t)TIFFCurrentDirOffset(tiff);
    uint16_t entries = 0; /* the low bytes of their count */
    if (pread(TIFFFileno(tiff), &entries, 2, start + (is_big && TIFFIsBigEndian(tiff) ? 6 : 0)) !=
        2)
        return FAIL_CUT_SHORT();
    if (TIFFIsByteSwapped(tiff))
        TIFFSwabShort(&entries);
    const int64_t size = is_big ? 8 + 20 * entries + 8 : 2 + 12 * entries + 4;
    return start + size > self->file_size ? FAIL_CUT_SHORT() : TC_OK;
}

static tc_status find_frames(Tiff *self, Raster *raster) {
    TIFF *tiff = self->file.tiff;
    for (;;) {
        const bool is_last = TIFFLastDirectory(tiff);
        if (!is_thumbnail(tiff) || (is_last && self->frames == 0)) {
            const Page page = describe_page(tiff);
            if (self->frames == 0) {
                self->page = page;
                TRY(raster_check_size(&(Raster){
                    .width = page.width, .height = page.height, .frames = 1, .samples = 1}));
            }
            if (memcmp(&page, &self->page, sizeof page) == 0)
                TRY(add_frame(self));
            else
                raster->pages_left_out++;
        }
        if (is_last)
            return self->file.lacks_a_tag ? FAIL_CUT_SHORT() : check_last_link(self);
        if (!TIFFReadDirectory(tiff))
            return tiff_file_fail(&self->file);
    }
}

static tc_status read_palette(Tiff *self, Raster *raster) {
    const uint16_t *maps[3];
    if (self->page.bits > 16 ||
        !TIFFGetField(self->file.tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]))
        return FAIL(TC_BAD_DATA, "the TIFF lacks its palette");
    const int count = 1 << self->page.bits;
    int shift = 0; /* some programs write 8-bit entries */
    for (int i = 0; i < 3 * count; i++)
        shift = maps[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    TRY(ALLOCATE(self->palette, 3 * count));
    for (int i = 0; i < 3 * count; i++)
        self->palette[i] = (uint8_t)(maps[i % 3][i / 3] >> shift);
    raster->colour = COLOUR_PALETTE;
    raster->palette = self->palette;
    raster->colours = count;
    return TC_OK;
}

static tc_status describe_samples(Tiff *self, Raster *raster) {
    const Page *page = &self->page;
    const bool is_float = page->format == SAMPLEFORMAT_IEEEFP;
    if (page->format > SAMPLEFORMAT_VOID || page->bits < (is_float ? 16 : 1) ||
        (page->bits > 16 && page->bits != 32 && page->bits != 64))
        return FAIL(TC_BAD_DATA, "TIFF samples of %d bits in format %d cannot be read", page->bits,
                    page->format);
    raster->samples = page->samples;
    raster->sample_bytes = (page->bits + 7) / 8;
    raster->bits = page->bits;
    raster->kind = page->format == SAMPLEFORMAT_INT ? SAMPLE_SIGNED : SAMPLE_UNSIGNED;
    if (is_float)
        raster->kind = SAMPLE_FLOAT;
    if (page->photometric == PHOTOMETRIC_PALETTE)
        return read_palette(self, raster);
    raster->colour = page->samples >= 3 ? COLOUR_RGB : COLOUR_GREY;
    if (page->photometric == PHOTOMETRIC_SEPARATED && page->samples == 4)
        raster->colour = COLOUR_CMYK;
    raster->inverted = page->photometric == PHOTOMETRIC_MINISWHITE;
    raster->stretched = page->bits < 8 && raster->colour != COLOUR_CMYK;
    return TC_OK;
}

/* ImageJ and tifffile may both write one directory for a whole stack. */
static double frames_promised(const Tiff *self) {
    const char *description = tiff_description(self->file.tiff);
    if (tiff_is_imagej(description))
        return tiff_number_after(description, "\nimages=");
    const char *shape = strstr(description, "\"shape\": [");
    if (!shape || !strstr(description, "\"truncated\": true"))
        return 0;
    double values = 1;
    for (char *next = strchr(shape, '['); *next == '[' || *next == ',';)
        values *= (double)strtoll(next + 1, &next, 10);
    return values / self->page.width / self->page.height / self->page.samples;
}

static tc_status follow_description(Tiff *self, const char *path, Raster *raster) {
    TIFF *tiff = self->file.tiff;
    const double images = frames_promised(self);
    if (images <= (double)(self->frames + raster->pages_left_out))
        return TC_OK;
    uint16_t compression = 0;
    uint16_t planar = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    if (self->frames > 1 || images > INT32_MAX || compression != COMPRESSION_NONE ||
        TIFFIsTiled(tiff) || self->page.bits % 8 || self->page.is_converted ||
        (planar != PLANARCONFIG_CONTIG && raster->samples > 1))
        return FAIL(TC_BAD_DATA, "holds %d of the %.0f frames that its description promises",
                    (int)self->frames, images);
    raster->frames = (int64_t)images;
    TRY(raster_check_size(raster));
    TRY(flat_open(&self->flat, path));
    return flat_place(&self->flat, flat_plain_layout(raster), raster->frames,
                      (int64_t)TIFFGetStrileOffset(tiff, 0), TIFFIsBigEndian(tiff),
                      self->file_size);
}

tc_status tiff_open(const char *path, int64_t file_size, Raster *raster, void **state) {
    Tiff *self;
    TRY(ALLOCATE(self, 1));
    *state = self;
    self->file_size = file_size;
    self->frame = -1;
    TRY(tiff_file_open(&self->file, path, "rm")); /* not mapped, so that memory stays small */
    TRY(find_frames(self, raster));
    if (!TIFFSetSubDirectory(self->file.tiff, self->directories[0]))
        return tiff_file_fail(&self->file);

    raster->width = self->page.width;
    raster->height = self->page.height;
    raster->frames = self->frames;
    raster->orientation = self->page.orientation;
    tiff_find_spacing(self->file.tiff, raster->spacing);
    if (self->page.is_converted) {
        raster->samples = 4;
        raster->sample_bytes = 1;
        raster->colour = COLOUR_RGB;
        raster->access = ACCESS_WHOLE_FRAMES;
    } else {
        TRY(describe_samples(self, raster));
    }
    TRY(raster_check_size(raster));
    self->sample_bytes = raster->sample_bytes;
    self->row_bytes = (size_t)raster->width * raster_pixel_bytes(raster);
    return follow_description(self, path, raster);
}

static tc_status find_cut(const Tiff *self, Cut *cut) {
    TIFF *tiff = self->file.tiff;
    const Page *page = &self->page;
    uint16_t planar = 0;
    uint32_t width = page->width;
    uint32_t height = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    *cut = (Cut){.is_tiled = TIFFIsTiled(tiff),
                 .planes = planar == PLANARCONFIG_SEPARATE ? page->samples : 1};
    if (cut->is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &height);
        height = height < page->height ? height : page->height;
        cut->by_line =
            cut->planes == 1 && (double)height * (double)self->row_bytes > MOST_STRIP_BYTES;
    }
    if (width == 0 || height == 0)
        return FAIL(TC_BAD_DATA, "the TIFF has empty strips or tiles");
    if (!cut->by_line)
        TRY(piece_check_size((double)(width > page->width ? width : page->width) * height *
                             page->samples * self->sample_bytes));
    cut->width = (int)width;
    cut->height = (int)height;
    cut->row_bytes = (size_t)(((uint64_t)width * page->samples / cut->planes * page->bits + 7) / 8);
    return TC_OK;
}

/* Of the usual schemes LZW can shrink the most, to 12 bits for 4096 bytes. Others have no bound. */
static bool could_hold(const Tiff *self, double block_bytes) {
    uint16_t scheme = 0;
    TIFFGetFieldDefaulted(self->file.tiff, TIFFTAG_COMPRESSION, &scheme);
    const bool is_usual = scheme == COMPRESSION_NONE || scheme == COMPRESSION_PACKBITS ||
                          scheme == COMPRESSION_LZW || scheme == COMPRESSION_DEFLATE ||
                          scheme == COMPRESSION_ADOBE_DEFLATE;
    return !is_usual || block_bytes * 12 / 8 / 4096 <= (double)self->file_size;
}

static void free_buffers(Tiff *self) {
    memory_free(self->block);
    memory_free(self->unpacked);
    memory_free(self->band);
    self->block = self->unpacked = self->band = NULL;
}

static tc_status turn_to(Tiff *self, int frame) {
    if (!TIFFSetSubDirectory(self->file.tiff, self->directories[frame]))
        return tiff_file_fail(&self->file);
    const Page page = describe_page(self->file.tiff);
    if (memcmp(&page, &self->page, sizeof page) != 0)
        return FAIL(TC_FILE_FAILED, "changed while it was read");
    self->frame = frame;
    self->band_start = self->band_end = 0;
    self->file.complaint[0] = '\0';
    if (page.is_converted)
        return TC_OK;

    free_buffers(self);
    TRY(find_cut(self, &self->cut));
    const size_t rows = self->cut.by_line ? 1 : self->cut.height;
    if (!could_hold(self, (double)rows * (double)self->cut.row_bytes))
        return FAIL_CUT_SHORT();
    TRY(ALLOCATE(self->block, rows * self->cut.row_bytes));
    TRY(ALLOCATE(self->unpacked, (size_t)self->cut.width * page.samples * self->sample_bytes));
    return ALLOCATE(self->band, rows * self->row_bytes);
}

/* Moves the block's rows to their columns and plane in the band. */
static void place_block(Tiff *self, int x, int plane, int rows) {
    const Page *page = &self->page;
    const int64_t pixel_bytes = page->samples * self->sample_bytes;
    const int columns_left = (int)page->width - x;
    const Grid grid = {.origin = x * pixel_bytes + plane * self->sample_bytes,
                       .column_step = pixel_bytes,
                       .row_step = (int64_t)self->row_bytes,
                       .sample_step = self->sample_bytes,
                       .width = self->cut.width < columns_left ? self->cut.width : columns_left,
                       .samples = page->samples / self->cut.planes,
                       .sample_bytes = self->sample_bytes};
    for (int y = 0; y < rows; y++) {
        const uint8_t *row = self->block + y * self->cut.row_bytes;
        if (page->bits % 8)
            grid_unpack_bits(row, page->bits, (size_t)grid.width * grid.samples, self->unpacked);
        grid_scatter(&grid, self->band, y, 1, page->bits % 8 ? self->unpacked : row);
    }
}

static tc_status decode_blocks(Tiff *self, int row) {
    TIFF *tiff = self->file.tiff;
    const Cut *cut = &self->cut;
    const int top = row - row % cut->height;
    const int rows_left = (int)self->page.height - top;
    const int rows = cut->height < rows_left ? cut->height : rows_left;
    const tmsize_t size = (tmsize_t)((cut->is_tiled ? cut->height : rows) * cut->row_bytes);
    for (uint16_t plane = 0; plane < cut->planes; plane++)
        for (int x = 0; x < (int)self->page.width; x += cut->width) {
            const tmsize_t got =
                cut->is_tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, top, 0, plane),
                                                    self->block, size)
                              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                     self->block, size);
            if (got != size || self->file.complaint[0])
                return tiff_file_fail(&self->file);
            place_block(self, x, plane, rows);
        }
    self->band_start = top;
    self->band_end = top + rows;
    return TC_OK;
}

/* A compressed strip can only be decoded from its start. */
static tc_status decode_line(Tiff *self, int row) {
    const int top = row - row % self->cut.height;
    for (int y = self->band_end > top && self->band_end <= row ? self->band_end : top; y <= row;
         y++)
        if (TIFFReadScanline(self->file.tiff, self->block, y, 0) < 0 || self->file.complaint[0])
            return tiff_file_fail(&self->file);
    place_block(self, 0, 0, 1);
    self->band_start = row;
    self->band_end = row + 1;
    return TC_OK;
}

static tc_status decode_converted(Tiff *self, uint32_t *pixels) {
    const Page *page = &self->page;
    if (!TIFFReadRGBAImageOriented(self->file.tiff, page->width, page->height, pixels,
                                   page->orientation, 1))
        return tiff_file_fail(&self->file);
    if (IS_BIG_ENDIAN)
        grid_swap_bytes(pixels, (size_t)page->width * page->height, sizeof *pixels);
    return TC_OK;
}

tc_status tiff_read(void *state, int frame, int first_row, int rows, void *samples) {
    Tiff *self = state;
    if (self->flat.file)
        return flat_read(&self->flat, frame, first_row, rows, samples);
    if (frame != self->frame)
        TRY(turn_to(self, frame));
    if (self->page.is_converted)
        return decode_converted(self, samples);
    for (int y = first_row; y < first_row + rows; y++) {
        if (y < self->band_start || y >= self->band_end)
            TRY(self->cut.by_line ? decode_line(self, y) : decode_blocks(self, y));
        memcpy((char *)samples + (y - first_row) * self->row_bytes,
               self->band + (y - self->band_start) * self->row_bytes, self->row_bytes);
    }
    return TC_OK;
}

void tiff_close(void *state) {
    Tiff *self = state;
    tiff_file_close(&self->file);
    flat_close(&self->flat);
    free_buffers(self);
    memory_free(self->directories);
    memory_free(self->palette);
    memory_free(self);
}
