/* Small files for the tests to read, and checks on what comes back. */
#ifndef TERCET_TESTS_IO_MAKE_H
#define TERCET_TESTS_IO_MAKE_H

#include <criterion/criterion.h>

#include "support/scratch.h"
#include "tercet/io.h"

/* The test picture. It is neither square nor symmetric. */
enum {
    WIDTH = 24,
    HEIGHT = 16,
    PIXELS = WIDTH * HEIGHT
};

int shade(int x, int y, int frame); /* from 0 to 255, for up to 4 frames */
void fill_shades(uint8_t *pixels, int frames);

typedef struct Bytes {
    uint8_t data[16 << 10];
    size_t size;
} Bytes;

void put(Bytes *bytes, const void *data, size_t size);
void put_text(Bytes *bytes, const char *text);
void put_little(Bytes *bytes, int64_t value, int size);
void put_big(Bytes *bytes, int64_t value, int size);
void save(const char *path, const Bytes *bytes);
Bytes load(const char *path);

/* The test picture's frame 0, and a grey JPEG with an EXIF orientation unless that is 0. */
void make_png(const char *path);
void make_jpeg(const char *path, const uint8_t *pixels, int width, int height, int orientation);

/* A .npy file up to its values. */
Bytes start_npy(const char *type, const char *shape);

/* Keeps the latest notice. */
tc_listener listener(void);
extern char heard[512];

tc_picture *open_picture(const char *path);
tc_picture_info describe(const char *path);

/* Opens the file and reads every row. */
tc_status read_through(const char *path);

/* Channel 0 is scale * shade + offset, within `slack`, in either order of reading. */
void assert_shades(const char *path, int frames, double scale, double offset, double slack);

/* Every shorter copy of the file fails, or gives the same values. */
void assert_cuts_are_noticed(const char *path);

/* Every allocation can fail, and nothing is left behind. */
void assert_survives_faults(tc_status (*work)(const char *), const char *path);

#endif
