#include "make.h"

#include <stdio.h>
#include <unistd.h>

#include <jpeglib.h>

#include "support/sweep.h"

char heard[512];

int shade(int x, int y, int frame) {
    return 3 * x + 7 * y + 20 * frame + 10;
}

void fill_shades(uint8_t *pixels, int frames) {
    for (int i = 0; i < frames * PIXELS; i++)
        pixels[i] = (uint8_t)shade(i % WIDTH, i / WIDTH % HEIGHT, i / PIXELS);
}

void put(Bytes *bytes, const void *data, size_t size) {
    if (size > sizeof bytes->data - bytes->size)
        cr_assert_fail("the file is too large");
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

void put_text(Bytes *bytes, const char *text) {
    put(bytes, text, strlen(text));
}

void put_little(Bytes *bytes, int64_t value, int size) {
    for (int i = 0; i < size; i++)
        put(bytes, &(uint8_t){(uint8_t)((uint64_t)value >> 8 * i)}, 1);
}

void put_big(Bytes *bytes, int64_t value, int size) {
    while (size--)
        put_little(bytes, (int64_t)((uint64_t)value >> 8 * size), 1);
}

void save(const char *path, const Bytes *bytes) {
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    fwrite(bytes->data, 1, bytes->size, file);
    cr_assert_eq(fclose(file), 0);
}

Bytes load(const char *path) {
    Bytes bytes;
    FILE *file = fopen(path, "rb");
    cr_assert(file);
    bytes.size = fread(bytes.data, 1, sizeof bytes.data, file);
    fclose(file);
    return bytes;
}

void make_png(const char *path) {
    uint8_t pixels[PIXELS];
    fill_shades(pixels, 1);
    ASSERT_OK(tc_picture_write("made.png", &(tc_canvas){.width = WIDTH, .height = HEIGHT}, pixels));
    cr_assert_eq(rename("made.png", path), 0);
}

void make_jpeg(const char *path, const uint8_t *pixels, int width, int height, int orientation) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = width;
    jpeg.image_height = height;
    jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t exif[] = "Exif\0\0II*\0\10\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0\0\0\0";
    exif[24] = (uint8_t)orientation;
    if (orientation)
        jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    for (int y = 0; y < height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)pixels + y * width}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

Bytes start_npy(const char *type, const char *shape) {
    char text[100];
    const int length =
        snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n",
                 type, shape);
    Bytes npy = {0};
    put(&npy, "\x93NUMPY\1", 8);
    put_little(&npy, length, 2);
    put_text(&npy, text);
    return npy;
}

static void hear(void *context, const char *line) {
    (void)context;
    snprintf(heard, sizeof heard, "%s", line);
}

tc_listener listener(void) {
    return (tc_listener){hear, NULL};
}

tc_picture *open_picture(const char *path) {
    tc_picture *picture;
    ASSERT_OK(tc_picture_open(path, &(tc_picture_options){.listener = listener()}, &picture));
    return picture;
}

tc_picture_info describe(const char *path) {
    tc_picture *picture = open_picture(path);
    const tc_picture_info info = *tc_picture_describe(picture);
    tc_picture_close(picture);
    return info;
}

static tc_status add_up(const char *path, double *sum) {
    tc_picture *picture;
    tc_status status = tc_picture_open(path, NULL, &picture);
    if (status != TC_OK)
        return status;
    const tc_picture_info info = *tc_picture_describe(picture);
    float row[3 * WIDTH];
    for (int y = 0; y < info.frames * info.height && status == TC_OK && info.width <= WIDTH; y++) {
        status = tc_picture_read(picture, y / info.height, y % info.height, 1, row);
        for (int i = 0; i < info.width * info.channels && status == TC_OK; i++)
            *sum += row[i];
    }
    tc_picture_close(picture);
    return status;
}

tc_status read_through(const char *path) {
    return add_up(path, &(double){0});
}

void assert_shades(const char *path, int frames, double scale, double offset, double slack) {
    tc_picture *picture = open_picture(path);
    const tc_picture_info *info = tc_picture_describe(picture);
    cr_assert(info->width == WIDTH && info->height == HEIGHT && info->frames == frames,
              "%s is %d x %d x %d", path, info->width, info->height, info->frames);
    const int rows = frames * HEIGHT;
    for (int step = 0; step < 2 * rows; step++) {
        const int y = step < rows ? rows - 1 - step : step - rows;
        float row[3 * WIDTH];
        if (tc_picture_read(picture, y / HEIGHT, y % HEIGHT, 1, row) != TC_OK)
            cr_assert_fail("%s", tc_error_message());
        for (int x = 0; x < WIDTH; x++) {
            const double got = row[x * info->channels];
            const double want = scale * shade(x, y % HEIGHT, y / HEIGHT) + offset;
            if (!(got >= want - slack && got <= want + slack))
                cr_assert_fail("%s has %g at %d,%d, not %g", path, got, x, y, want);
        }
    }
    tc_picture_close(picture);
}

void assert_cuts_are_noticed(const char *path) {
    double whole = 0;
    ASSERT_OK(add_up(path, &whole));
    const Bytes bytes = load(path);
    save("cut", &bytes);
    cr_log_info("%zu bad inputs from %s", bytes.size, path);
    for (size_t size = bytes.size; size--;) {
        double sum = 0;
        const tc_status status = truncate("cut", (off_t)size) ? TC_INVALID : add_up("cut", &sum);
        if (status != TC_BAD_DATA && (status != TC_OK || sum != whole))
            cr_assert_fail("%s cut to %zu bytes gives status %d", path, size, status);
    }
}

typedef struct FileWork {
    tc_status (*work)(const char *);
    const char *path;
} FileWork;

static tc_status work_on_file(void *context) {
    const FileWork *job = context;
    return job->work(job->path);
}

void assert_survives_faults(tc_status (*work)(const char *), const char *path) {
    SWEEP(.work = work_on_file, .context = &(FileWork){work, path});
}
