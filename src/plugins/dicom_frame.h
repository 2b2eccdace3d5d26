/* One compressed DICOM frame. */
#ifndef TERCET_PLUGINS_DICOM_FRAME_H
#define TERCET_PLUGINS_DICOM_FRAME_H

#include "plugins/dicom_header.h"

/* Fails, naming it, unless the transfer syntax is RLE, JPEG, JPEG-LS or JPEG 2000. */
tc_status frame_check_syntax(const char *syntax);

/* Fails if a file of that size cannot hold the frames. The JPEG family has no such bound. */
tc_status frame_check_room(const char *syntax, const Raster *raster, int64_t file_size);

/* Sets `is_ybr` if the samples turn out to be YCbCr, whatever the header says. */
tc_status frame_decode(const DicomHeader *header, const Raster *raster, const uint8_t *bytes,
                       size_t size, void *samples, bool *is_ybr);

#endif
