/* Reading a picture as a segmenter's input, and a mask as values or classes. */
#ifndef TERCET_MASKS_READER_H
#define TERCET_MASKS_READER_H

#include "masks/legend.h"
#include "tercet/io.h"

/* Both readers start as zeros, and keep one file open. Paths must outlive their use. */
typedef struct PictureReader {
    const char *path;
    tc_picture *picture;
    const tc_picture_info *info;
    bool has_window;
    tc_window window;
} PictureReader;

tc_status picture_reader_open(PictureReader *reader, const char *path, tc_listener listener);
void picture_reader_close(PictureReader *reader);

/* Scaled as a segmenter with that recipe expects. */
tc_status picture_reader_read(PictureReader *reader, const tc_segment_recipe *recipe, int frame,
                              int first_row, int rows, float *values);

/* A frame of an open picture, as a tc_image's context. */
typedef struct OpenFrame {
    PictureReader *reader;
    const tc_segment_recipe *recipe;
    int frame;
} OpenFrame;

tc_image open_frame_image(OpenFrame *frame);

typedef struct MaskReader {
    const char *path;
    tc_picture *picture;
    const tc_picture_info *info;
    float *samples; /* a row of each */
    int *values;
} MaskReader;

tc_status mask_reader_open(MaskReader *reader, const char *path);
void mask_reader_close(MaskReader *reader);

/* Opens both, and fails unless their sizes agree. */
tc_status pair_open(PictureReader *picture, const char *picture_path, MaskReader *mask,
                    const char *mask_path, tc_listener listener);

/* Adds a frame's values to the tally. */
tc_status mask_reader_tally(MaskReader *reader, int frame, Tally *tally);

/* Whether a frame with that tally is left out: it has no labels, or is a stack's blank slice. */
bool mask_is_unlabelled(const MaskReader *reader, const Tally *tally, const tc_legend *legend,
                        const tc_mask_options *options);

tc_status mask_reader_classes(MaskReader *reader, const tc_legend *legend, int frame, int first_row,
                              int rows, uint8_t *classes);

/* What colour a pixel of the mask is shown in, as a value. */
tc_status mask_colours_at(const char *path, const Sighting *places, int count, int *colours);

#endif
