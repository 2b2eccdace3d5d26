#ifndef TERCET_IO_EXIF_H
#define TERCET_IO_EXIF_H

#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* The orientation in an EXIF block that starts at its TIFF header. 0 if it has none. */
tc_status exif_orientation(const uint8_t *block, size_t size, int *orientation);

#endif
