#include "make.h"

TestSuite(bmp, .init = scratch_enter, .fini = scratch_leave);

/* Its palette runs from white to black, and its rows from the bottom up. */
Test(bmp, a_grey_palette_gives_one_channel) {
    const int start = 14 + 40 + 4 * 256;
    const int fields[] = {
        start + PIXELS, 0, start, 40, WIDTH, HEIGHT, 1 | 8 << 16, 0, 0, 0, 0, 0, 0};
    Bytes bmp = {0};
    put_text(&bmp, "BM");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        put_little(&bmp, fields[i], 4);
    for (int i = 0; i < 256; i++)
        put_little(&bmp, (255 - i) * 0x010101, 4);
    for (int i = 0; i < PIXELS; i++)
        put_little(&bmp, shade(i % WIDTH, HEIGHT - 1 - i / WIDTH, 0), 1);
    save("grey.bmp", &bmp);
    cr_assert_eq(describe("grey.bmp").channels, 1);
    assert_shades("grey.bmp", 1, -1, 255, 0);
    assert_cuts_are_noticed("grey.bmp");
}
