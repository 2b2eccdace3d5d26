#include <tiffio.h>
#include <unistd.h>

#include "make.h"

TestSuite(tiff, .init = scratch_enter, .fini = scratch_leave);

static TIFF *create(const char *path, const char *mode) {
    TIFF *tiff = TIFFOpen(path, mode);
    cr_assert(tiff);
    return tiff;
}

static void start_page(TIFF *tiff, int width, int height, int bits, int photometric) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, photometric == PHOTOMETRIC_RGB ? 3 : 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
}

Test(tiff, planar_tiles_that_overhang) {
    TIFF *tiff = create("tiled.tif", "wb");
    start_page(tiff, WIDTH, HEIGHT, 16, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, 32);
    for (int tile = 0; tile < 6; tile++) {
        uint16_t samples[16 * 32];
        for (int i = 0; i < 16 * 32; i++)
            samples[i] = (uint16_t)(100 * shade(tile % 2 * 16 + i % 16, i / 16, tile / 2));
        TIFFWriteEncodedTile(tiff, tile, samples, sizeof samples);
    }
    TIFFClose(tiff);
    assert_shades("tiled.tif", 1, 100, 0, 0);
}

Test(tiff, min_is_white_is_inverted_and_an_odd_page_is_reported) {
    uint8_t pixels[PIXELS];
    fill_shades(pixels, 1);
    TIFF *tiff = create("white.tif", "w8");
    for (int side = 1; side <= 2; side++) {
        start_page(tiff, WIDTH / side, HEIGHT / side, 8, PHOTOMETRIC_MINISWHITE);
        TIFFWriteEncodedStrip(tiff, 0, pixels, PIXELS / side / side);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    assert_shades("white.tif", 1, -1, 255, 0);
    ASSERT_CONTAINS(heard, "left out 1");
}

static void make_imagej_stack(const char *path) {
    uint8_t pixels[4 * PIXELS];
    fill_shades(pixels, 4);
    TIFF *tiff = create(path, "w");
    start_page(tiff, WIDTH, HEIGHT, 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.53\nimages=4\nunit=um\nspacing=2.5\n");
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 4.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 2.0);
    TIFFWriteRawStrip(tiff, 0, pixels, sizeof pixels);
    TIFFClose(tiff);
}

Test(tiff, one_directory_can_hold_a_stack_and_its_mask_keeps_the_voxel_size) {
    make_imagej_stack("stack.tif");
    assert_shades("stack.tif", 4, 1, 0, 0);

    uint8_t mask[4 * PIXELS];
    fill_shades(mask, 4);
    tc_picture *picture = open_picture("stack.tif");
    cr_assert_str_eq(tc_picture_mask_extension(picture), ".tif");
    ASSERT_OK(tc_picture_write("mask.tif", &(tc_canvas){.over = picture}, mask));
    tc_picture_close(picture);
    assert_shades("mask.tif", 4, 1, 0, 0);
    const tc_picture_info info = describe("mask.tif");
    const double spacing[] = {0.25e-3, 0.5e-3, 2.5e-3};
    for (int axis = 0; axis < 3; axis++)
        cr_assert_float_eq(info.spacing[axis], spacing[axis], 1e-12);
    assert_cuts_are_noticed("mask.tif");
}

Test(tiff, one_huge_compressed_strip_is_read_in_any_order) {
    enum {
        SIDE = 4200
    };
    TIFF *tiff = create("strip.tif", "w");
    start_page(tiff, SIDE, SIDE, 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, SIDE);
    for (int y = 0; y < SIDE; y++)
        TIFFWriteScanline(tiff, (uint8_t[SIDE]){[SIDE - 1] = (uint8_t)(y % 251)}, y, 0);
    TIFFClose(tiff);

    tc_picture *picture = open_picture("strip.tif");
    static float row[SIDE];
    const int order[] = {5, 6, SIDE - 1, 300};
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(tc_picture_read(picture, 0, order[i], 1, row));
        cr_assert_eq(row[SIDE - 1], order[i] % 251);
    }
    tc_picture_close(picture);
}

Test(tiff, output_turns_into_bigtiff_when_it_may_pass_4_gib) {
    const int frames[] = {250, 256};
    const int next_descriptor = dup(STDERR_FILENO); /* which the draft will get */
    close(next_descriptor);
    for (int i = 0; i < 2; i++) {
        tc_writer *writer;
        const tc_canvas canvas = {.width = 4096, .height = 4096, .frames = frames[i]};
        ASSERT_OK(tc_writer_create("big.tif", &canvas, &writer));
        char draft[32];
        snprintf(draft, sizeof draft, "/proc/self/fd/%d", next_descriptor);
        const Bytes start = load(draft);
        cr_assert_eq(start.data[2] + start.data[3], i ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC);
        tc_writer_destroy(writer);
    }
}
