/* What a file format implements, whether it is built in or a plugin.
 *
 * A decoder describes and hands over samples as the file stores them. Masking, inversion, palettes,
 * rescaling and turning are done once, for all formats, by its callers. Its messages leave out the
 * path. */
#ifndef TERCET_IO_CODEC_H
#define TERCET_IO_CODEC_H

#include "core/status.h"
#include "tercet/io.h"

typedef enum SampleKind {
    SAMPLE_UNSIGNED,
    SAMPLE_SIGNED,
    SAMPLE_FLOAT
} SampleKind;

typedef enum Colour {
    COLOUR_GREY,
    COLOUR_RGB,
    COLOUR_CMYK,
    COLOUR_PALETTE
} Colour;

/* Which rows a decoder can be asked for. */
typedef enum Access {
    ACCESS_ANY_ROWS,
    ACCESS_NEXT_ROWS,
    ACCESS_WHOLE_FRAMES
} Access;

typedef struct Rescale {
    double slope, intercept;
} Rescale;

/* Where a slice belongs among those of a folder. */
typedef struct SlicePlace {
    char series[68];
    bool has_position;
    double position[3], normal[3];
} SlicePlace;

/* Zero in any field but the first six means the plain case. Pointers are the decoder's memory. */
typedef struct Raster {
    int64_t width, height, frames;
    int samples;      /* a pixel, with any alpha after the colour */
    int sample_bytes; /* 1, 2, 4 or 8, in this machine's byte order */
    SampleKind kind;
    Colour colour;
    Access access;
    int bits;               /* only so many low bits count */
    bool stretched;         /* from those bits to 0..255 */
    bool inverted;          /* the least sample is the brightest */
    double white;           /* the greatest sample that the file allows */
    const uint8_t *palette; /* RGB triples */
    int colours;
    const Rescale *rescales; /* one for each frame, or one for all */
    int64_t rescale_count;
    bool hounsfield;
    int orientation; /* as EXIF numbers it */
    double spacing[3];
    SlicePlace place;
    int64_t pages_left_out;
} Raster;

typedef struct Decoder {
    /* Reads headers into a zeroed raster. `close` follows even if this fails, unless *state is
     * still NULL. */
    tc_status (*open)(const char *path, int64_t file_size, Raster *raster, void **state);
    tc_status (*read)(void *state, int frame, int first_row, int rows, void *samples);
    void (*close)(void *state);
} Decoder;

/* A tc_canvas with everything filled in. */
typedef struct Sheet {
    tc_pixel pixel;
    int width, height, frames;
    size_t row_bytes;
    const uint8_t *palette;
    int colours;
    double spacing[3];
    const char *model; /* a file of the same format that this one lies over, or NULL */
    bool gzipped;
} Sheet;

typedef struct Encoder {
    /* As with a decoder, `close` follows whenever *state was set. */
    tc_status (*open)(const char *path, const Sheet *sheet, void **state);
    tc_status (*write_row)(void *state, int frame, int row, const void *pixels);
    tc_status (*finish)(void *state);
    void (*close)(void *state);
} Encoder;

typedef struct Codec {
    /* A plugin has its own copy of src/core, and so its own message. */
    const char *(*error_message)(void);
    Decoder decoder;
    Encoder encoder; /* all NULL if the format is only read */
} Codec;

/* What a plugin exports. */
extern const Codec tercet_codec __attribute__((visibility("default")));

/* Calls into a codec, and makes the message of a failure this library's, after the path. */
#define CODEC_CALL(codec, path, call) codec_outcome(codec, path, (codec)->call)

static inline tc_status codec_outcome(const Codec *codec, const char *path, tc_status status) {
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", path, codec->error_message());
}

#define FAIL_CUT_SHORT() FAIL(TC_BAD_DATA, "the file is cut short")

/* The most that Deflate can shrink anything. */
enum {
    DEFLATE_BEST_RATIO = 1032
};

static inline size_t raster_pixel_bytes(const Raster *raster) {
    return (size_t)raster->samples * raster->sample_bytes;
}

/* Checks the size against the stated limits, after which products of its parts cannot overflow. */
static inline tc_status raster_check_size(const Raster *raster) {
    const double width = (double)raster->width;
    const double height = (double)raster->height;
    if (width < 1 || height < 1 || raster->frames < 1 || raster->samples < 1)
        return FAIL(TC_BAD_DATA, "the picture has no pixels");
    if (width > TC_MAX_SIDE || height > TC_MAX_SIDE || width * height > TC_MAX_FRAME_PIXELS)
        return FAIL(TC_TOO_LARGE, "%.0f x %.0f pixels is past the limit of %d a frame or %d a side",
                    width, height, TC_MAX_FRAME_PIXELS, TC_MAX_SIDE);
    if (raster->samples > 4)
        return FAIL(TC_BAD_DATA, "%d channels; only grey and colour are read", raster->samples);
    if (raster->frames > INT32_MAX || width * height * (double)raster->frames > 0x1p56)
        return FAIL(TC_TOO_LARGE, "%.0f frames are too many", (double)raster->frames);
    return TC_OK;
}

/* To be asked before allocating for something that must be held whole. */
static inline tc_status piece_check_size(double bytes) {
    if (bytes > TC_MAX_PIECE_BYTES)
        return FAIL(TC_TOO_LARGE, "%.0f MiB would have to be held at once, and the limit is %d MiB",
                    bytes / (1 << 20), TC_MAX_PIECE_BYTES >> 20);
    return TC_OK;
}

#endif
