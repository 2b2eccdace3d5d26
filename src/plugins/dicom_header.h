/* The DICOM attributes that say what the pixels mean. */
#ifndef TERCET_PLUGINS_DICOM_HEADER_H
#define TERCET_PLUGINS_DICOM_HEADER_H

#include "plugins/dicom_elements.h"

/* One colour of a palette. */
typedef struct ColourTable {
    uint16_t descriptor[3]; /* entries (0 for 65536), the first index, bits */
    uint8_t *data;
    size_t size;
} ColourTable;

typedef struct DicomHeader {
    char syntax[68], photometric[20], modality[20], rescale_type[68];
    uint16_t samples, planar, rows, columns, bits_allocated, bits_stored, is_signed;
    double frames;
    double pixel_spacing[2], imager_spacing[2], thickness, slice_spacing;
    double orientation[6], second_position[3];
    SlicePlace place;
    Rescale rescale;
    Rescale *frame_rescales;
    int64_t frame_rescale_count;
    ColourTable tables[3];
    uint8_t *palette;
} DicomHeader;

/* A walker's `visit`, for a context that is a DicomHeader. */
tc_status header_visit(Walker *walker, const Element *element, int64_t frame);
tc_status header_describe(DicomHeader *header, bool is_big_endian, Raster *raster);
void header_release(DicomHeader *header);

bool header_is(const DicomHeader *header, const char *photometric);

#endif
