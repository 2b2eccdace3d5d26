/* PNG, JPEG, PNM and .npy. */
#include <stdio.h>

#include "make.h"

TestSuite(built_in, .init = scratch_enter, .fini = scratch_leave);

Test(built_in, png_is_known_by_content) {
    make_png("film.JPG");
    cr_assert_eq(describe("film.JPG").format, TC_FORMAT_PNG);
    assert_shades("film.JPG", 1, 1, 0, 0);
    assert_cuts_are_noticed("film.JPG");
}

Test(built_in, png_keeps_16_bits) {
    uint16_t pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        pixels[i] = (uint16_t)(300 * shade(i % WIDTH, i / WIDTH, 0) + 1);
    const tc_canvas canvas = {TC_PIXEL_GREY16, .width = WIDTH, .height = HEIGHT};
    ASSERT_OK(tc_picture_write("deep.png", &canvas, pixels));
    assert_shades("deep.png", 1, 300, 1, 0);
}

Test(built_in, a_palette_gives_colours_or_labels) {
    const uint8_t palette[] = {0, 0, 0, 200, 10, 20, 30, 40, 50};
    const tc_canvas canvas = {TC_PIXEL_PALETTE8, palette, 3, .width = 2, .height = 1};
    ASSERT_OK(tc_picture_write("mask.png", &canvas, (uint8_t[]){2, 1}));
    const float expected[2][6] = {{30, 40, 50, 200, 10, 20}, {2, 1}};
    for (int labels = 0; labels < 2; labels++) {
        tc_picture *picture;
        float values[6] = {0};
        ASSERT_OK(tc_picture_open("mask.png", &(tc_picture_options){.labels = labels}, &picture));
        ASSERT_OK(tc_picture_read(picture, 0, 0, 1, values));
        cr_assert_arr_eq(values, expected[labels], sizeof values);
        tc_picture_close(picture);
    }
}

/* EXIF names, for each orientation, the sides at which the stored first row and column are seen. */
Test(built_in, jpeg_is_upright_in_all_eight_orientations) {
    static const char *const sides[] = {"", "TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    for (int orientation = 1; orientation <= 8; orientation++) {
        const bool is_sideways = orientation >= 5;
        uint8_t stored[PIXELS];
        for (int i = 0; i < PIXELS; i++) {
            const int x = strchr(sides[orientation], 'R') ? WIDTH - 1 - i % WIDTH : i % WIDTH;
            const int y = strchr(sides[orientation], 'B') ? HEIGHT - 1 - i / WIDTH : i / WIDTH;
            stored[is_sideways ? x * HEIGHT + y : y * WIDTH + x] =
                (uint8_t)shade(i % WIDTH, i / WIDTH, 0);
        }
        make_jpeg("turned.jpg", stored, is_sideways ? HEIGHT : WIDTH, is_sideways ? WIDTH : HEIGHT,
                  orientation);
        assert_shades("turned.jpg", 1, 1, 0, 1);

        tc_picture *picture = open_picture("turned.jpg");
        fill_shades(stored, 1);
        ASSERT_OK(tc_picture_write("mask.png", &(tc_canvas){.over = picture}, stored));
        tc_picture_close(picture);
        assert_shades("mask.png", 1, 1, 0, 0);
    }
}

Test(built_in, a_short_jpeg_is_never_half_grey) {
    uint8_t pixels[PIXELS];
    fill_shades(pixels, 1);
    make_jpeg("whole.jpg", pixels, WIDTH, HEIGHT, 0);
    assert_cuts_are_noticed("whole.jpg");

    Bytes patched = load("whole.jpg");
    patched.size -= 40;
    put_text(&patched, "\xff\xd9");
    save("patched.jpg", &patched);
    ASSERT_FAILS(read_through("patched.jpg"), TC_BAD_DATA, "patched.jpg: ");
}

Test(built_in, pgm_as_bytes_and_as_text) {
    Bytes binary = {0};
    Bytes text = {0};
    put_text(&binary, "P5\n# a comment\n24 16\n4095\n");
    put_text(&text, "P2 24 16 255\n");
    for (int i = 0; i < PIXELS; i++) {
        char word[16];
        snprintf(word, sizeof word, "%d\n", shade(i % WIDTH, i / WIDTH, 0));
        put_text(&text, word);
        put_big(&binary, 16 * shade(i % WIDTH, i / WIDTH, 0), 2);
    }
    save("binary.pgm", &binary);
    save("text.pgm", &text);
    assert_shades("binary.pgm", 1, 16, 0, 0);
    assert_shades("text.pgm", 1, 1, 0, 0);
    assert_cuts_are_noticed("binary.pgm");
}

Test(built_in, a_set_bit_of_pbm_is_black) {
    scratch_write("bits.pbm", "P4 9 1\n\xa1\x80");
    tc_picture *picture = open_picture("bits.pbm");
    float values[9];
    const float expected[] = {0, 255, 0, 255, 255, 255, 255, 0, 0};
    ASSERT_OK(tc_picture_read(picture, 0, 0, 1, values));
    cr_assert_arr_eq(values, expected, sizeof values);
    tc_picture_close(picture);
}

static Bytes npy_header(const char *dictionary) {
    Bytes bytes = {0};
    put(&bytes, "\x93NUMPY\1\0", 8);
    put_little(&bytes, (int64_t)strlen(dictionary), 2);
    put_text(&bytes, dictionary);
    return bytes;
}

Test(built_in, npy_in_either_order_is_the_same_stack) {
    Bytes c = npy_header("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 16, 24), }\n");
    Bytes fortran = npy_header("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 16, 24), }\n");
    for (int i = 0; i < 2 * PIXELS; i++) {
        put_little(&c, -shade(i % WIDTH, i / WIDTH % HEIGHT, i / PIXELS), 2);
        put_big(&fortran, -shade(i / 2 / HEIGHT, i / 2 % HEIGHT, i % 2), 4);
    }
    save("c.npy", &c);
    save("fortran.npy", &fortran);
    assert_shades("c.npy", 2, -1, 0, 0);
    assert_shades("fortran.npy", 2, -1, 0, 0);
    assert_cuts_are_noticed("c.npy");
}

/* The file is sparse, and takes no room. */
Test(built_in, a_stack_past_2_to_the_32_voxels_has_its_last_row) {
    const Bytes header =
        npy_header("{'descr': '|u1', 'fortran_order': False, 'shape': (1100, 2000, 2000), }\n");
    save("huge.npy", &header);
    FILE *file = fopen("huge.npy", "r+b");
    cr_assert(file);
    fseeko(file, (off_t)header.size + INT64_C(1100) * 2000 * 2000 - 1, SEEK_SET);
    fputc(77, file);
    cr_assert_eq(fclose(file), 0);

    tc_picture *picture = open_picture("huge.npy");
    static float row[2000];
    ASSERT_OK(tc_picture_read(picture, 1099, 1999, 1, row));
    cr_assert(row[1998] == 0 && row[1999] == 77);
    tc_picture_close(picture);
}
