/* A caller's picture: checking it, reading its rows, and turning them into planes. */
#ifndef TERCET_SEGMENT_IMAGE_H
#define TERCET_SEGMENT_IMAGE_H

#include "segment/depot.h"
#include "segment/segmenter.h"

tc_status image_check(const tc_image *image);

/* The same for pictures to learn from, which need classes. */
tc_status image_check_labelled(const tc_image *images, size_t count);

/* How many of its rows the host takes at once. */
int image_strip_rows(const tc_image *image);

/* Each points `*found` at the rows, which it reads into `room` if the picture is not in memory. */
tc_status image_rows(const tc_image *image, int first_row, int rows, float *room,
                     const float **found);
tc_status image_classes(const tc_image *image, int first_row, int rows, uint8_t *room,
                        const uint8_t **found);

/* Fills a sheet with that many channels, and then with the place if it has more planes. `hash`,
 * unless NULL, takes in the pixels. */
tc_status image_load(const tc_image *image, int channels, Depot *depot, Sheet sheet, Tone *tone,
                     uint64_t *hash);

#endif
