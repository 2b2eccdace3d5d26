#include <sys/stat.h>

#include "make.h"

TestSuite(dicom, .init = scratch_enter, .fini = scratch_leave);

#define RLE "1.2.840.10008.1.2.5"
#define BASELINE_JPEG "1.2.840.10008.1.2.4.50"

/* Zero in any field means a plain 12-bit grey slice with implicit types. */
typedef struct Slice {
    const char *syntax, *modality, *photometric, *series, *position, *intercept;
    int frame, bits, is_signed;
    int offset;            /* stored = 16 * shade + offset, with junk in the unused bits */
    const Bytes *fragment; /* the pixels, compressed */
} Slice;

static void put_head(Bytes *file, uint32_t tag, const char *type, int64_t length) {
    put_little(file, tag >> 16, 2);
    put_little(file, tag & 0xffff, 2);
    const bool is_long = !type || strstr("OB SQ", type);
    if (type)
        put_text(file, type);
    if (type && is_long)
        put_little(file, 0, 2);
    put_little(file, length, is_long ? 4 : 2);
}

static void put_string(Bytes *file, uint32_t tag, const char *type, const char *text) {
    if (!text)
        return;
    put_head(file, tag, type, (int64_t)(strlen(text) + 1) / 2 * 2);
    put_text(file, text);
    put(file, " ", strlen(text) % 2);
}

static void put_short(Bytes *file, uint32_t tag, const char *type, int value) {
    put_head(file, tag, type, 2);
    put_little(file, value, 2);
}

static void put_pixels(Bytes *file, const Slice *slice) {
    if (!slice->fragment) {
        put_head(file, 0x7fe00010, NULL, 2 * PIXELS);
        for (int i = 0; i < PIXELS; i++) {
            const int value = 16 * shade(i % WIDTH, i / WIDTH, slice->frame) + slice->offset;
            put_little(file, (value & 0xfff) | i << 12, 2);
        }
        return;
    }
    put_head(file, 0x7fe00010, "OB", -1);
    put_head(file, 0xfffee000, NULL, 0);
    const size_t sizes[] = {100, slice->fragment->size - 100};
    for (size_t i = 0; i < 2; i++) {
        put_head(file, 0xfffee000, NULL, (int64_t)sizes[i]);
        put(file, slice->fragment->data + 100 * i, sizes[i]);
    }
    put_head(file, 0xfffee0dd, NULL, 0);
}

#define TYPE(name) (slice.syntax ? (name) : NULL)

static void make_dicom(const char *path, Slice slice) {
    Bytes file = {.size = 128};
    put_text(&file, "DICM");
    put_string(&file, 0x00020010, "UI", slice.syntax ? slice.syntax : "1.2.840.10008.1.2");
    put_string(&file, 0x00080060, TYPE("CS"), slice.modality);
    put_string(&file, 0x0020000e, TYPE("UI"), slice.series);
    put_string(&file, 0x00200032, TYPE("DS"), slice.position);
    put_string(&file, 0x00200037, TYPE("DS"), "0\\1\\0\\0\\0\\-1"); /* the normal is -x */
    put_string(&file, 0x00280004, TYPE("CS"),
               slice.photometric ? slice.photometric : "MONOCHROME2");
    put_short(&file, 0x00280010, TYPE("US"), HEIGHT);
    put_short(&file, 0x00280011, TYPE("US"), WIDTH);
    put_string(&file, 0x00280030, TYPE("DS"), "0.5\\ 0.25");
    put_short(&file, 0x00280100, TYPE("US"), slice.bits == 8 ? 8 : 16);
    put_short(&file, 0x00280101, TYPE("US"), slice.bits ? slice.bits : 12);
    put_short(&file, 0x00280103, TYPE("US"), slice.is_signed);
    put_string(&file, 0x00281052, TYPE("DS"), slice.intercept);

    put_head(&file, 0x00880200, TYPE("SQ"), -1); /* an icon, whose size must not count */
    put_head(&file, 0xfffee000, NULL, -1);
    put_short(&file, 0x00280010, TYPE("US"), 1);
    put_short(&file, 0x7fe00010, TYPE("OB"), 0);
    put_head(&file, 0xfffee00d, NULL, 0);
    put_head(&file, 0xfffee0dd, NULL, 0);
    put_pixels(&file, &slice);
    save(path, &file);
}

Test(dicom, bits_are_masked_signed_inverted_and_rescaled) {
    make_dicom("plain", (Slice){0});
    assert_shades("plain", 1, 16, 0, 0);
    make_dicom("signed", (Slice){.is_signed = 1, .offset = -2000, .intercept = "-24.5"});
    assert_shades("signed", 1, 16, -2024.5, 0);
    make_dicom("inverted", (Slice){.photometric = "MONOCHROME1"});
    assert_shades("inverted", 1, -16, 4095, 0);
    make_dicom("both", (Slice){.photometric = "MONOCHROME1", .is_signed = 1, .offset = -2000});
    assert_shades("both", 1, -16, 1999, 0);
    assert_cuts_are_noticed("plain");
}

static tc_window window_of(const char *path, tc_window ct_window) {
    tc_picture *picture = open_picture(path);
    tc_window window;
    ASSERT_OK(tc_picture_window(picture, ct_window, &window));
    tc_picture_close(picture);
    return window;
}

Test(dicom, only_ct_gets_the_ct_window) {
    make_dicom("ct", (Slice){.modality = "CT", .intercept = "-1024"});
    make_dicom("film", (Slice){.modality = "CR"});
    cr_assert_eq(describe("ct").units, TC_UNITS_HOUNSFIELD);
    cr_assert_eq(window_of("ct", (tc_window){0}).black, -1000);
    cr_assert_eq(window_of("ct", (tc_window){-160, 240}).white, 240);
    cr_assert_eq(window_of("film", (tc_window){-160, 240}).white, 4095);
}

Test(dicom, rle_and_jpeg_in_fragments) {
    Bytes runs = {{2, 0, 0, 0, 64}, .size = 8};
    put_little(&runs, 64 + 2 * HEIGHT, 4);
    runs.size = 64;
    for (int y = 0; y < HEIGHT; y++)
        put(&runs, (uint8_t[]){257 - WIDTH, 0xff}, 2); /* the high bytes */
    uint8_t pixels[PIXELS];
    fill_shades(pixels, 1);
    for (int y = 0; y < HEIGHT; y++) {
        put_little(&runs, WIDTH - 1, 1);
        put(&runs, pixels + y * WIDTH, WIDTH);
    }
    make_dicom("rle", (Slice){RLE, .is_signed = 1, .fragment = &runs});
    assert_shades("rle", 1, 1, -256, 0);
    assert_cuts_are_noticed("rle");
    runs.size -= 10;
    make_dicom("rle", (Slice){RLE, .fragment = &runs});
    ASSERT_FAILS(read_through("rle"), TC_BAD_DATA, "are damaged");

    make_jpeg("frame.jpg", pixels, WIDTH, HEIGHT, 0);
    Bytes jpeg = load("frame.jpg");
    put(&jpeg, "", jpeg.size % 2);
    make_dicom("jpeg", (Slice){BASELINE_JPEG, .bits = 8, .fragment = &jpeg});
    assert_shades("jpeg", 1, 1, 0, 1);
    make_dicom("video", (Slice){"1.2.840.10008.1.2.4.100", .bits = 8, .fragment = &jpeg});
    ASSERT_FAILS(read_through("video"), TC_BAD_DATA, "MPEG2");
    jpeg.size -= 30;
    make_dicom("jpeg", (Slice){BASELINE_JPEG, .bits = 8, .fragment = &jpeg});
    ASSERT_FAILS(read_through("jpeg"), TC_BAD_DATA, "cut short");
}

Test(dicom, a_series_is_sorted_along_its_normal_and_checked) {
    mkdir("s", 0700);
    make_dicom("s/1", (Slice){.position = "-2\\0\\0", .frame = 2});
    make_dicom("s/2", (Slice){.position = "3\\0\\9", .frame = 0});
    make_dicom("s/3", (Slice){.position = "0.5\\0\\5", .frame = 1, .offset = 7, .intercept = "-7"});
    assert_shades("s", 3, 16, 0, 0);
    const tc_picture_info info = describe("s");
    cr_assert(info.spacing[0] == 0.25 && info.spacing[1] == 0.5 && info.spacing[2] == 2.5);
    cr_assert_str_empty(heard);

    make_dicom("s/4", (Slice){.position = "-7\\0\\0", .frame = 3});
    assert_shades("s", 4, 16, 0, 0);
    ASSERT_CONTAINS(heard, "a gap of 5 mm between s/1 and s/4");
    make_dicom("s/4", (Slice){.position = "3\\0\\0"});
    ASSERT_FAILS(read_through("s"), TC_BAD_DATA, "duplicate position");
    make_dicom("s/4", (Slice){.position = "5.5\\0\\0", .series = "1.2.3"});
    ASSERT_FAILS(read_through("s"), TC_BAD_DATA, "mixes series");
}

/* The failure takes the decoder, in which the rescale lies. */
Test(dicom, a_frame_that_fails_can_be_asked_for_again) {
    const Bytes junk = {.size = 200};
    make_dicom("junk", (Slice){.syntax = RLE, .bits = 8, .intercept = "5", .fragment = &junk});
    tc_picture *picture = open_picture("junk");
    float values[PIXELS];
    cr_assert_eq(tc_picture_read(picture, 0, 0, HEIGHT, values), TC_BAD_DATA);
    cr_assert_eq(tc_picture_fit(picture, 0, &(tc_fit){2, 2, .channels = 1}, values), TC_BAD_DATA);
    tc_picture_close(picture);
}
