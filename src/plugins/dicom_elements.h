/* The elements of a DICOM data set, as far as its pixels. GDCM's reader is not used for this: on a
 * damaged or short file it fails assertions, and it allocates whatever a length claims. */
#ifndef TERCET_PLUGINS_DICOM_ELEMENTS_H
#define TERCET_PLUGINS_DICOM_ELEMENTS_H

#include "io/flat.h"

#define TAG_PIXEL_DATA 0x7fe00010U
#define TAG_ITEM 0xfffee000U
#define TAG_ITEM_END 0xfffee00dU
#define TAG_SEQUENCE_END 0xfffee0ddU
#define UNDEFINED_LENGTH UINT32_MAX

typedef struct Element {
    uint32_t tag, length;
    char type[3]; /* empty where types are implicit */
} Element;

typedef struct Walker Walker;
struct Walker {
    Flat *flat;
    int64_t file_size;
    bool is_big_endian;

    /* Sees the top level and the functional groups that bear on pixels. `frame` is -1 for what
     * holds for all frames. It may call walker_value once. */
    tc_status (*visit)(Walker *walker, const Element *element, int64_t frame);
    void *context;
};

/* Group 2, after any preamble. */
tc_status walker_meta(Walker *walker);

/* The rest. It stops at the first byte of the pixel data. */
tc_status walker_body(Walker *walker, Element *pixels);

/* Reads the value, or as much of it as fits, and pads it with zeros. */
tc_status walker_value(Walker *walker, const Element *element, void *value, size_t capacity);

/* The next item of compressed pixel data, whose value it steps over. */
tc_status walker_fragment(Walker *walker, Element *item, int64_t *start);

#endif
