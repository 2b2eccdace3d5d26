#include "io/exif.h"

#include <libexif/exif-data.h>
#include <string.h>

#include "core/memory.h"

tc_status exif_orientation(const uint8_t *block, size_t size, int *orientation) {
    /* libexif wants the block as a JPEG holds it. */
    static const char mark[] = "Exif\0";
    AUTO_FREE uint8_t *marked = NULL;
    TRY(ALLOCATE(marked, sizeof mark + size));
    memcpy(marked, mark, sizeof mark);
    memcpy(marked + sizeof mark, block, size);

    ExifData *data = exif_data_new_from_data(marked, (unsigned)(sizeof mark + size));
    if (!data)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const ExifByteOrder order = exif_data_get_byte_order(data);
    *orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        *orientation = exif_get_short(entry->data, order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
        *orientation = (int)exif_get_long(entry->data, order);
    exif_data_unref(data);
    return TC_OK;
}
