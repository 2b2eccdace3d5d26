#include "plugins/dicom_elements.h"

#include <ctype.h>
#include <string.h>

enum {
    PREAMBLE_BYTES = 128,
    META_GROUP = 2,
    ITEM_GROUP = 0xfffe,
    MOST_DEPTH = 32,
    SHARED_GROUPS = 0x52009229,
    PER_FRAME_GROUPS = 0x52009230
};

/* Where in the tree a data set lies. */
typedef struct Scope {
    int depth;
    int64_t end; /* INT64_MAX if a delimiter ends it */
    int64_t frame;
    bool is_explicit, is_visited;
} Scope;

static int64_t position(const Walker *walker) {
    return gztell(walker->flat->file);
}

/* Reading on is cheaper than seeking, which empties the buffer. */
static tc_status go_to(Walker *walker, int64_t place) {
    char skipped[1024];
    const int64_t distance = place - position(walker);
    if (place > walker->file_size)
        return FAIL_CUT_SHORT();
    if (distance >= 0 && distance <= (int64_t)sizeof skipped)
        return flat_take(walker->flat, skipped, (size_t)distance);
    return gzseek(walker->flat->file, place, SEEK_SET) >= 0 ? TC_OK : FAIL_CUT_SHORT();
}

static uint32_t integer(const Walker *walker, const uint8_t *bytes, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[walker->is_big_endian ? i : size - 1 - i];
    return value;
}

/* Files often lie about having types, so the first element of each data set decides. */
static tc_status read_element(Walker *walker, bool is_first, bool *is_explicit, Element *element) {
    uint8_t head[8];
    TRY(flat_take(walker->flat, head, sizeof head));
    *element = (Element){.tag = integer(walker, head, 2) << 16 | integer(walker, head + 2, 2),
                         .length = integer(walker, head + 4, 4)};
    const bool has_type = isupper(head[4]) && isupper(head[5]);
    if (is_first && !has_type)
        *is_explicit = false;
    if (!*is_explicit || element->tag >> 16 == ITEM_GROUP)
        return TC_OK;
    if (!has_type)
        return FAIL(TC_BAD_DATA, "the DICOM header is damaged at byte %lld",
                    (long long)position(walker));
    memcpy(element->type, head + 4, 2);
    element->length = integer(walker, head + 6, 2);
    if (strstr("OB OD OF OL OV OW SQ SV UC UN UR UT UV", element->type)) {
        TRY(flat_take(walker->flat, head, 4));
        element->length = integer(walker, head, 4);
    }
    return TC_OK;
}

static int64_t end_of(const Walker *walker, const Element *element) {
    return element->length == UNDEFINED_LENGTH ? INT64_MAX : position(walker) + element->length;
}

/* Not, for one, an icon's, which has a size and pixels of its own. */
static bool bears_on_pixels(uint32_t sequence, int depth) {
    const bool is_geometry = sequence == 0x00209113 || sequence == 0x00209116;
    const bool is_scale = sequence == 0x00289110 || sequence == 0x00289145;
    if (depth == 0)
        return sequence == SHARED_GROUPS || sequence == PER_FRAME_GROUPS;
    return depth == 1 && (is_geometry || is_scale);
}

// NOLINTBEGIN(misc-no-recursion): data sets nest, to at most MOST_DEPTH

static tc_status walk_set(Walker *walker, Scope scope, Element *pixels);

static tc_status walk_sequence(Walker *walker, const Element *sequence, Scope outer) {
    if (outer.depth == MOST_DEPTH)
        return FAIL(TC_BAD_DATA, "the DICOM header is nested too deeply");
    Scope scope = outer;
    scope.depth++;
    scope.is_visited = outer.is_visited && bears_on_pixels(sequence->tag, outer.depth);
    const int64_t end = end_of(walker, sequence);
    for (int64_t index = 0; position(walker) < end; index++) {
        Element item;
        TRY(read_element(walker, false, &(bool){false}, &item));
        if (item.tag == TAG_SEQUENCE_END)
            break;
        if (item.tag != TAG_ITEM)
            return FAIL(TC_BAD_DATA, "the DICOM header has a damaged sequence");
        scope.end = end_of(walker, &item);
        scope.frame = sequence->tag == PER_FRAME_GROUPS ? index : outer.frame;
        TRY(scope.is_visited || scope.end == INT64_MAX ? walk_set(walker, scope, NULL)
                                                       : go_to(walker, scope.end));
    }
    return TC_OK;
}

static tc_status walk_set(Walker *walker, Scope scope, Element *pixels) {
    for (bool is_first = true; position(walker) < scope.end; is_first = false) {
        Element element;
        TRY(read_element(walker, is_first, &scope.is_explicit, &element));
        if (pixels && element.tag == TAG_PIXEL_DATA) {
            *pixels = element;
            return TC_OK;
        }
        if (!pixels && element.tag == TAG_ITEM_END)
            return TC_OK;
        const int64_t end = end_of(walker, &element);
        if (end == INT64_MAX || (scope.is_visited && bears_on_pixels(element.tag, scope.depth))) {
            TRY(walk_sequence(walker, &element, scope));
            continue;
        }
        if (scope.is_visited && element.length > 0 && end <= walker->file_size)
            TRY(walker->visit(walker, &element, scope.frame));
        TRY(go_to(walker, end));
    }
    return pixels ? FAIL(TC_BAD_DATA, "the DICOM file holds no picture, or is cut short") : TC_OK;
}

// NOLINTEND(misc-no-recursion)

tc_status walker_meta(Walker *walker) {
    char lead[PREAMBLE_BYTES + 4];
    TRY(flat_take(walker->flat, lead, sizeof lead));
    if (memcmp(lead + PREAMBLE_BYTES, "DICM", 4) != 0)
        TRY(go_to(walker, 0));
    for (;;) {
        const int64_t start = position(walker);
        Element element;
        TRY(read_element(walker, true, &(bool){true}, &element));
        if (element.tag >> 16 != META_GROUP)
            return go_to(walker, start);
        const int64_t end = end_of(walker, &element);
        TRY(walker->visit(walker, &element, -1));
        TRY(go_to(walker, end));
    }
}

tc_status walker_body(Walker *walker, Element *pixels) {
    const Scope top = {0, walker->file_size, -1, .is_explicit = true, .is_visited = true};
    return walk_set(walker, top, pixels);
}

tc_status walker_value(Walker *walker, const Element *element, void *value, size_t capacity) {
    memset(value, 0, capacity);
    return flat_take(walker->flat, value, element->length < capacity ? element->length : capacity);
}

tc_status walker_fragment(Walker *walker, Element *item, int64_t *start) {
    TRY(read_element(walker, false, &(bool){false}, item));
    *start = position(walker);
    if (item->tag == TAG_SEQUENCE_END)
        return TC_OK;
    if (item->tag != TAG_ITEM)
        return FAIL(TC_BAD_DATA, "the compressed DICOM pixels are damaged");
    return go_to(walker, end_of(walker, item));
}
