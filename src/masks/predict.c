/* Writing a picture's mask, probabilities and overlay, strip by strip. */
#include <string.h>

#include "core/memory.h"
#include "masks/reader.h"

enum {
    MOST_FILES = TC_MOST_MASK_CLASSES + 2,
    PALETTE_SIZE = 256,
    OVERLAY_OPACITY = 102 /* of 256 */
};

/* By class; the first eight stay apart for colour-blind eyes. */
static const uint8_t COLOURS[TC_MOST_MASK_CLASSES][3] = {
    {86, 180, 233}, {230, 80, 0},    {0, 158, 115},   {240, 228, 66},
    {0, 114, 178},  {204, 121, 167}, {230, 159, 0},   {255, 255, 255},
    {140, 60, 200}, {140, 220, 90},  {150, 90, 50},   {255, 0, 160},
    {0, 230, 230},  {120, 120, 0},   {255, 190, 190}, {130, 130, 130}};

typedef struct Output {
    tc_output kind;
    int plane; /* of the probabilities */
    tc_pixel pixel;
    tc_writer *writer;
} Output;

typedef struct Prediction {
    const tc_legend *legend;
    PictureReader reader;
    int frame;
    tc_window shades; /* of the overlay's picture */
    Output outputs[MOST_FILES];
    int output_count;
} Prediction;

static void release(Prediction *prediction) {
    for (int i = 0; i < prediction->output_count; i++)
        tc_writer_destroy(prediction->outputs[i].writer);
    picture_reader_close(&prediction->reader);
}

static bool is_background(const tc_legend *legend, int class_index) {
    return legend->count == 2 ? class_index == 0 : legend->values[class_index] == 0;
}

/* ---- Opening ---- */

/* A mask has the values that the model's labels had, in whatever form shows them. */
static tc_canvas mask_canvas(const tc_legend *legend, uint8_t palette[PALETTE_SIZE][3]) {
    int greatest = 0;
    for (int i = 0; i < legend->count; i++)
        greatest = legend->values[i] > greatest ? legend->values[i] : greatest;
    if (greatest > UINT8_MAX)
        return (tc_canvas){.pixel = greatest >= TC_COLOUR ? TC_PIXEL_RGB8 : TC_PIXEL_GREY16};
    if (legend->count == 2 && greatest == UINT8_MAX &&
        legend->values[0] + legend->values[1] == greatest)
        return (tc_canvas){.pixel = TC_PIXEL_GREY8};
    for (int i = 0; i < legend->count; i++)
        if (legend->values[i] > 0)
            memcpy(palette[legend->values[i]], COLOURS[i], sizeof *COLOURS);
    return (tc_canvas){.pixel = TC_PIXEL_PALETTE8, .palette = *palette, .colours = greatest + 1};
}

static tc_status open_output(Prediction *prediction, const tc_segment_outputs *wanted,
                             Output output, const char *role, const char *class_name,
                             tc_canvas canvas) {
    if (!(wanted->kinds & output.kind))
        return TC_OK;
    canvas.over = prediction->reader.picture;
    AUTO_FREE char *path = memory_printf("%s.%s%s%s", wanted->stem, role, class_name,
                                         tc_picture_mask_extension(canvas.over));
    if (!path)
        return TC_OUT_OF_MEMORY;
    if (wanted->approve)
        TRY(wanted->approve(wanted->context, path));
    output.pixel = canvas.pixel;
    TRY(tc_writer_create(path, &canvas, &output.writer));
    prediction->outputs[prediction->output_count++] = output;
    return TC_OK;
}

static tc_status open_outputs(Prediction *prediction, const tc_segment_outputs *wanted) {
    const tc_legend *legend = prediction->legend;
    uint8_t palette[PALETTE_SIZE][3] = {{0}};
    TRY(open_output(prediction, wanted, (Output){.kind = TC_OUTPUT_MASK}, "mask", "",
                    mask_canvas(legend, palette)));
    const bool has_many = legend->count > 2;
    for (int i = 0; i < (has_many ? legend->count : 1); i++) {
        const tc_mask_value_text name = tc_mask_value_name(legend->values[i]);
        TRY(open_output(prediction, wanted, (Output){.kind = TC_OUTPUT_PROBABILITY, .plane = i},
                        has_many ? "probability." : "probability",
                        has_many ? name.text + (*name.text == '#') : "",
                        (tc_canvas){.pixel = wanted->is_deep ? TC_PIXEL_GREY16 : TC_PIXEL_GREY8}));
    }
    return open_output(prediction, wanted, (Output){.kind = TC_OUTPUT_OVERLAY}, "overlay", "",
                       (tc_canvas){.pixel = TC_PIXEL_RGB8});
}

/* ---- Painting ---- */

static void paint_mask(const tc_legend *legend, tc_pixel pixel, const uint8_t *classes,
                       size_t count, void *out) {
    for (size_t i = 0; i < count; i++) {
        const unsigned value = legend->values[classes[i]];
        if (pixel == TC_PIXEL_GREY16)
            ((uint16_t *)out)[i] = (uint16_t)value;
        else if (pixel != TC_PIXEL_RGB8)
            ((uint8_t *)out)[i] = (uint8_t)value;
        else
            for (int c = 0; c < 3; c++)
                ((uint8_t *)out)[3 * i + c] =
                    (uint8_t)(value >= TC_COLOUR ? value >> (16 - 8 * c) : value);
    }
}

static unsigned level_of(float probability, float white) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative
    return (unsigned)(probability * white + 0.5F);
}

static void paint_probabilities(tc_pixel pixel, const float *probabilities, size_t count,
                                void *out) {
    for (size_t i = 0; i < count; i++)
        if (pixel == TC_PIXEL_GREY16)
            ((uint16_t *)out)[i] = (uint16_t)level_of(probabilities[i], UINT16_MAX);
        else
            ((uint8_t *)out)[i] = (uint8_t)level_of(probabilities[i], UINT8_MAX);
}

static tc_status paint_overlay(Prediction *prediction, const tc_answer *answer, size_t count,
                               uint8_t *out) {
    const int channels = prediction->reader.info->channels;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, count * channels));
    TRY(tc_picture_read(prediction->reader.picture, prediction->frame, answer->first_row,
                        answer->rows, values));
    const float black = (float)prediction->shades.black;
    const float gain = prediction->shades.white > black
                           ? UINT8_MAX / ((float)prediction->shades.white - black)
                           : 0;
    for (size_t i = 0; i < count; i++) {
        const int opacity =
            is_background(prediction->legend, answer->classes[i]) ? 0 : OVERLAY_OPACITY;
        for (int c = 0; c < 3; c++) {
            const float level = (values[i * channels + (channels > 1 ? c : 0)] - black) * gain;
            const float lit = level > 0 ? level : 0;
            const int shade = lit < UINT8_MAX ? (int)lit : UINT8_MAX;
            *out++ =
                (uint8_t)((shade * (256 - opacity) + COLOURS[answer->classes[i]][c] * opacity) >>
                          8);
        }
    }
    return TC_OK;
}

static tc_status write_strip(void *context, const tc_answer *answer) {
    Prediction *prediction = context;
    const size_t count = (size_t)answer->rows * prediction->reader.info->width;
    AUTO_FREE uint8_t *pixels = NULL;
    TRY(ALLOCATE(pixels, 3 * count));
    for (const Output *output = prediction->outputs;
         output < prediction->outputs + prediction->output_count; output++) {
        if (output->kind == TC_OUTPUT_MASK)
            paint_mask(prediction->legend, output->pixel, answer->classes, count, pixels);
        else if (output->kind == TC_OUTPUT_PROBABILITY)
            paint_probabilities(output->pixel, answer->probabilities + output->plane * count, count,
                                pixels);
        else
            TRY(paint_overlay(prediction, answer, count, pixels));
        TRY(tc_writer_append(output->writer, pixels, answer->rows));
    }
    return TC_OK;
}

tc_status tc_segment_file(tc_segment_runner *runner, const char *path,
                          const tc_segment_outputs *outputs) {
    REQUIRE(runner && path && outputs && outputs->stem,
            "tc_segment_file needs a runner, a path and outputs");
    const tc_segmenter_info *info = tc_segment_runner_describe(runner);
    __attribute__((cleanup(release))) Prediction prediction = {.legend = &info->legend};
    TRY(picture_reader_open(&prediction.reader, path, outputs->listener));
    if (info->channels > prediction.reader.info->channels)
        listener_tell(outputs->listener, "%s: is grey, and the model learnt from colour", path);
    TRY(open_outputs(&prediction, outputs));
    if (outputs->kinds & TC_OUTPUT_OVERLAY)
        TRY(tc_picture_window(prediction.reader.picture, (tc_window){0}, &prediction.shades));
    for (; prediction.frame < prediction.reader.info->frames; prediction.frame++) {
        OpenFrame frame = {&prediction.reader, &info->recipe, prediction.frame};
        const tc_image image = open_frame_image(&frame);
        TRY(tc_segment(runner, &image, write_strip, &prediction));
    }
    for (int i = 0; i < prediction.output_count; i++)
        TRY(tc_writer_finish(prediction.outputs[i].writer));
    return TC_OK;
}
