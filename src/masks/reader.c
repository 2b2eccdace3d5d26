#include "masks/reader.h"

#include <math.h>

#include "core/memory.h"

enum {
    CT_SPAN = 2000 /* Hounsfield units from air to bone */
};

/* ---- Pictures ---- */

void picture_reader_close(PictureReader *reader) {
    tc_picture_close(reader->picture);
    *reader = (PictureReader){0};
}

tc_status picture_reader_open(PictureReader *reader, const char *path, tc_listener listener) {
    if (reader->path == path)
        return TC_OK;
    picture_reader_close(reader);
    TRY(tc_picture_open(path, &(tc_picture_options){.listener = listener}, &reader->picture));
    reader->path = path;
    reader->info = tc_picture_describe(reader->picture);
    return TC_OK;
}

static tc_status find_window(PictureReader *reader, const tc_segment_recipe *recipe) {
    /* A window that followed each picture's content would undo keeping their brightness. It starts
     * at 0, since an offset would round small floats away. */
    const tc_picture_info *info = reader->info;
    if (recipe->keeps_brightness && recipe->preset != TC_PRESET_PAPER)
        reader->window =
            (tc_window){0, info->units == TC_UNITS_LEVELS ? ldexp(1, info->bits) - 1 : CT_SPAN};
    else
        TRY(tc_picture_window(reader->picture, (tc_window){0}, &reader->window));
    reader->has_window = true;
    return TC_OK;
}

tc_status picture_reader_read(PictureReader *reader, const tc_segment_recipe *recipe, int frame,
                              int first_row, int rows, float *values) {
    if (!reader->has_window)
        TRY(find_window(reader, recipe));
    TRY(tc_picture_read(reader->picture, frame, first_row, rows, values));
    const float black = (float)reader->window.black;
    const float span = reader->window.white > black ? (float)reader->window.white - black : 1;
    const size_t count = (size_t)rows * reader->info->width * reader->info->channels;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - black) / span;
    return TC_OK;
}

static tc_status read_open_frame(void *context, int first_row, int rows, float *values) {
    const OpenFrame *open = context;
    return picture_reader_read(open->reader, open->recipe, open->frame, first_row, rows, values);
}

tc_image open_frame_image(OpenFrame *frame) {
    const tc_picture_info *info = frame->reader->info;
    return (tc_image){.width = info->width,
                      .height = info->height,
                      .channels = info->channels,
                      .read = read_open_frame,
                      .context = frame,
                      .name = frame->reader->path};
}

/* ---- Masks ---- */

void mask_reader_close(MaskReader *reader) {
    tc_picture_close(reader->picture);
    memory_free(reader->samples);
    memory_free(reader->values);
    *reader = (MaskReader){0};
}

static tc_status open_mask(MaskReader *reader, const char *path, bool gives_indices) {
    mask_reader_close(reader);
    TRY(tc_picture_open(path, &(tc_picture_options){.labels = gives_indices}, &reader->picture));
    reader->info = tc_picture_describe(reader->picture);
    TRY(ALLOCATE(reader->samples, (size_t)reader->info->width * reader->info->channels));
    TRY(ALLOCATE(reader->values, reader->info->width));
    reader->path = path;
    return TC_OK;
}

tc_status mask_reader_open(MaskReader *reader, const char *path) {
    return reader->path == path ? TC_OK : open_mask(reader, path, true);
}

tc_status pair_open(PictureReader *picture, const char *picture_path, MaskReader *mask,
                    const char *mask_path, tc_listener listener) {
    TRY(picture_reader_open(picture, picture_path, listener));
    TRY(mask_reader_open(mask, mask_path));
    const tc_picture_info *a = picture->info;
    const tc_picture_info *b = mask->info;
    if (a->width != b->width || a->height != b->height)
        return FAIL(TC_BAD_DATA, "%s is %d x %d pixels, but its mask %s is %d x %d", picture_path,
                    a->width, a->height, mask_path, b->width, b->height);
    if (a->frames != b->frames)
        return FAIL(TC_BAD_DATA, "%s has %d slices, but its mask %s has %d", picture_path,
                    a->frames, mask_path, b->frames);
    return TC_OK;
}

/* JPEG smears values, so only black and white can be told apart. Rows along an edge are grey, but
 * are not flat. */
static tc_status snap_row(MaskReader *reader) {
    enum {
        DARK = 48,
        MIDDLE = 128,
        LIGHT = 208,
        LONGEST_GREY = 24
    };
    const int channels = reader->info->channels;
    int flat = 0;
    for (int x = 0; x < reader->info->width; x++) {
        const float *pixel = reader->samples + (size_t)x * channels;
        const float low = fminf(pixel[0], fminf(pixel[channels / 2], pixel[channels - 1]));
        const float high = fmaxf(pixel[0], fmaxf(pixel[channels / 2], pixel[channels - 1]));
        flat = high > DARK && low < LIGHT && x > 0 && pixel[0] == pixel[-channels] ? flat + 1 : 0;
        if (flat > LONGEST_GREY)
            return FAIL(TC_BAD_DATA,
                        "%s: JPEG blurs a mask's values, and this one is not black and white; save "
                        "it as PNG or TIFF",
                        reader->path);
        reader->values[x] = low + high >= 2 * MIDDLE ? UINT8_MAX : 0;
    }
    return TC_OK;
}

static tc_status read_row(MaskReader *reader, int frame, int y) {
    const tc_picture_info *info = reader->info;
    TRY(tc_picture_read(reader->picture, frame, y, 1, reader->samples));
    if (info->format == TC_FORMAT_JPEG)
        return snap_row(reader);
    const int shift = info->bits > 8 && info->bits <= 16 ? info->bits - 8 : 0;
    for (int x = 0; x < info->width; x++) {
        const float *pixel = reader->samples + (size_t)x * info->channels;
        for (int c = 0; c < info->channels; c++)
            if (!(fabsf(pixel[c]) < TC_COLOUR) || (float)(int)pixel[c] != pixel[c])
                return FAIL(TC_BAD_DATA, "%s: has the value %g, and a mask's are whole numbers",
                            reader->path, (double)pixel[c]);
        reader->values[x] = (int)pixel[0];
        if (info->channels == 3 && (pixel[1] != pixel[0] || pixel[2] != pixel[0])) {
            reader->values[x] = TC_COLOUR;
            for (int c = 0; c < 3; c++)
                reader->values[x] |= (int)((unsigned)(int)pixel[c] >> shift & 0xff) << (16 - 8 * c);
        }
    }
    return TC_OK;
}

/* How many pixels from x on have its value. */
static int run_length(const MaskReader *reader, int x) {
    int end = x + 1;
    while (end < reader->info->width && reader->values[end] == reader->values[x])
        end++;
    return end - x;
}

tc_status mask_reader_tally(MaskReader *reader, int frame, Tally *tally) {
    for (int y = 0; y < reader->info->height; y++) {
        TRY(read_row(reader, frame, y));
        for (int x = 0, length; x < reader->info->width; x += length) {
            length = run_length(reader, x);
            tally_add(tally, (Sighting){reader->values[x], length, frame, x, y});
        }
    }
    return TC_OK;
}

bool mask_is_unlabelled(const MaskReader *reader, const Tally *tally, const tc_legend *legend,
                        const tc_mask_options *options) {
    int values = tally->others ? 2 : 0;
    bool is_ignored = true;
    for (int i = 0; i < tally->count; i++)
        if (tally->values[i].pixels) {
            values++;
            is_ignored = legend->ignores && tally->values[i].value == legend->ignored;
        }
    return values == 1 &&
           (is_ignored || (reader->info->frames > 1 && !options->learns_blank_slices));
}

tc_status mask_reader_classes(MaskReader *reader, const tc_legend *legend, int frame, int first_row,
                              int rows, uint8_t *classes) {
    for (int y = first_row; y < first_row + rows; y++) {
        TRY(read_row(reader, frame, y));
        for (int x = 0; x < reader->info->width;) {
            const int found = legend_class_of(legend, reader->values[x]);
            if (found == NO_CLASS)
                return FAIL(TC_BAD_DATA, "%s: has the value %s, and the model's classes are %s",
                            reader->path, tc_mask_value_name(reader->values[x]).text,
                            values_listed(legend->values, legend->count).text);
            for (const int end = x + run_length(reader, x); x < end; x++)
                *classes++ = (uint8_t)found;
        }
    }
    return TC_OK;
}

tc_status mask_colours_at(const char *path, const Sighting *places, int count, int *colours) {
    __attribute__((cleanup(mask_reader_close))) MaskReader reader = {0};
    TRY(open_mask(&reader, path, false));
    for (int i = 0; i < count; i++) {
        if (i == 0 || places[i].y != places[i - 1].y || places[i].frame != places[i - 1].frame)
            TRY(read_row(&reader, places[i].frame, places[i].y));
        colours[i] = reader.values[places[i].x];
    }
    return TC_OK;
}
