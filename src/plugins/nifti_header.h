/* NIfTI-1 and NIfTI-2 headers, through nifti_clib, and what they mean for the axes. The library's
 * own reading goes by a file's name, prints, and takes whole volumes, so it is not used. */
#ifndef TERCET_PLUGINS_NIFTI_HEADER_H
#define TERCET_PLUGINS_NIFTI_HEADER_H

#include <nifti2_io.h>

#include "io/flat.h"

typedef struct NiftiHeader {
    nifti_image *image; /* without voxels; for nifti_image_free */
    bool is_version_2, is_big_endian;
} NiftiHeader;

tc_status header_read(Flat *flat, NiftiHeader *header);

/* For a stack that lies over nothing, with axes as axial DICOM has them. */
tc_status header_make(const Sheet *sheet, NiftiHeader *header);

/* Keeps the geometry, and forgets what described the old values. */
void header_set_pixel(NiftiHeader *header, tc_pixel pixel);

/* False, with errno set, if it could not be written. */
bool header_write(const NiftiHeader *header, gzFile file);

/* Gives the upright size, samples and spacing, and where each upright voxel lies. */
tc_status header_lay_out(const NiftiHeader *header, Raster *raster, FlatLayout *layout);

#endif
