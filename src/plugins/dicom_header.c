#include "plugins/dicom_header.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "core/memory.h"
#include "io/number.h"

enum {
    POSITION = 0x00200032,
    INTERCEPT = 0x00281052,
    SLOPE = 0x00281053,
    RED_DATA = 0x00281201,
    BLUE_DATA = 0x00281203,
    MOST_COLOURS = 1 << 16
};

typedef enum ValueKind {
    TEXT,
    SHORTS,
    DECIMALS
} ValueKind;

typedef struct Attribute {
    uint32_t tag;
    ValueKind kind;
    size_t offset, size;
} Attribute;

#define ATTRIBUTE(tag, kind, field)                                                                \
    { tag, kind, offsetof(DicomHeader, field), sizeof((DicomHeader *)0)->field }

static const Attribute attributes[] = {
    ATTRIBUTE(0x00020010, TEXT, syntax),
    ATTRIBUTE(0x00080060, TEXT, modality),
    ATTRIBUTE(0x00180050, DECIMALS, thickness),
    ATTRIBUTE(0x00180088, DECIMALS, slice_spacing),
    ATTRIBUTE(0x00181164, DECIMALS, imager_spacing),
    ATTRIBUTE(0x0020000e, TEXT, place.series),
    ATTRIBUTE(POSITION, DECIMALS, place.position),
    ATTRIBUTE(0x00200037, DECIMALS, orientation),
    ATTRIBUTE(0x00280002, SHORTS, samples),
    ATTRIBUTE(0x00280004, TEXT, photometric),
    ATTRIBUTE(0x00280006, SHORTS, planar),
    ATTRIBUTE(0x00280008, DECIMALS, frames),
    ATTRIBUTE(0x00280010, SHORTS, rows),
    ATTRIBUTE(0x00280011, SHORTS, columns),
    ATTRIBUTE(0x00280030, DECIMALS, pixel_spacing),
    ATTRIBUTE(0x00280100, SHORTS, bits_allocated),
    ATTRIBUTE(0x00280101, SHORTS, bits_stored),
    ATTRIBUTE(0x00280103, SHORTS, is_signed),
    ATTRIBUTE(INTERCEPT, DECIMALS, rescale.intercept),
    ATTRIBUTE(SLOPE, DECIMALS, rescale.slope),
    ATTRIBUTE(0x00281054, TEXT, rescale_type),
    ATTRIBUTE(0x00281101, SHORTS, tables[0].descriptor),
    ATTRIBUTE(0x00281102, SHORTS, tables[1].descriptor),
    ATTRIBUTE(0x00281103, SHORTS, tables[2].descriptor),
};

static tc_status read_text(Walker *walker, const Element *element, char *text, size_t capacity) {
    TRY(walker_value(walker, element, text, capacity - 1));
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return TC_OK;
}

/* A value that is blank is left as it was. Some machines write decimal commas. */
static tc_status read_decimals(Walker *walker, const Element *element, double *values,
                               size_t count) {
    char text[256 + NUMBER_PADDING] = "";
    TRY(read_text(walker, element, text, sizeof text - NUMBER_PADDING));
    char *rest = text;
    for (size_t i = 0; i < count && rest; i++) {
        char *part = strsep(&rest, "\\");
        part += strspn(part, " ");
        part[strcspn(part, " ")] = '\0';
        const bool is_read =
            !*part || number_parse(part, strchr(part, ',') ? ',' : '.', &values[i]);
        if (!is_read || !isfinite(values[i]))
            return FAIL(TC_BAD_DATA, "DICOM element (%04x,%04x) is not a number",
                        element->tag >> 16, element->tag & 0xffff);
    }
    return TC_OK;
}

static tc_status read_frame_rescale(Walker *walker, const Element *element, int64_t frame) {
    DicomHeader *header = walker->context;
    if (frame >= header->frame_rescale_count) {
        Rescale *more = memory_resized(header->frame_rescales, (size_t)frame + 1, sizeof *more);
        if (!more)
            return TC_OUT_OF_MEMORY;
        header->frame_rescales = more;
        while (header->frame_rescale_count <= frame)
            more[header->frame_rescale_count++] = header->rescale;
    }
    Rescale *rescale = &header->frame_rescales[frame];
    return read_decimals(walker, element,
                         element->tag == SLOPE ? &rescale->slope : &rescale->intercept, 1);
}

static tc_status read_colours(Walker *walker, const Element *element, ColourTable *table) {
    memory_free(table->data);
    table->size = element->length < 2 * MOST_COLOURS ? element->length : 2 * MOST_COLOURS;
    TRY(ALLOCATE(table->data, table->size));
    return walker_value(walker, element, table->data, table->size);
}

tc_status header_visit(Walker *walker, const Element *element, int64_t frame) {
    DicomHeader *header = walker->context;
    const uint32_t tag = element->tag;
    if (frame >= 0 && (tag == SLOPE || tag == INTERCEPT))
        return read_frame_rescale(walker, element, frame);
    if (frame == 1 && tag == POSITION)
        return read_decimals(walker, element, header->second_position, 3);
    if (tag >= RED_DATA && tag <= BLUE_DATA)
        return read_colours(walker, element, &header->tables[tag - RED_DATA]);

    for (const Attribute *known = attributes; known < attributes + COUNT_OF(attributes); known++) {
        if (known->tag != tag || frame > 0)
            continue;
        void *field = (char *)header + known->offset;
        header->place.has_position |= tag == POSITION;
        if (known->kind == TEXT)
            return read_text(walker, element, field, known->size);
        if (known->kind == DECIMALS)
            return read_decimals(walker, element, field, known->size / sizeof(double));
        TRY(walker_value(walker, element, field, known->size));
        if (walker->is_big_endian != IS_BIG_ENDIAN)
            grid_swap_bytes(field, known->size / sizeof(uint16_t), sizeof(uint16_t));
    }
    return TC_OK;
}

bool header_is(const DicomHeader *header, const char *photometric) {
    return strcmp(header->photometric, photometric) == 0;
}

static tc_status expand_palette(DicomHeader *header, bool is_big_endian, Raster *raster) {
    TRY(ALLOCATE(header->palette, 3 * MOST_COLOURS));
    raster->colour = COLOUR_PALETTE;
    raster->palette = header->palette;
    raster->colours = raster->sample_bytes == 1 ? 256 : MOST_COLOURS;
    for (int c = 0; c < 3; c++) {
        const ColourTable *table = &header->tables[c];
        const int entries = table->descriptor[0] ? table->descriptor[0] : MOST_COLOURS;
        const size_t entry_bytes = table->size / entries > 1 ? 2 : 1;
        if (table->size < (size_t)entries)
            return FAIL(TC_BAD_DATA, "the DICOM palette is missing or segmented");
        const bool takes_second_byte =
            entry_bytes == 2 && (table->descriptor[2] == 16) != is_big_endian;
        for (int i = 0; i < raster->colours; i++) {
            const int entry = (int)fmin(fmax(i - table->descriptor[1], 0), entries - 1);
            header->palette[3 * i + c] = table->data[entry * entry_bytes + takes_second_byte];
        }
    }
    return TC_OK;
}

static void describe_geometry(const DicomHeader *header, Raster *raster) {
    const double *across = header->orientation;
    const double *down = header->orientation + 3;
    SlicePlace *place = &raster->place;
    *place = header->place;
    double length = 0;
    double step = 0;
    for (int i = 0; i < 3; i++) {
        place->normal[i] =
            across[(i + 1) % 3] * down[(i + 2) % 3] - across[(i + 2) % 3] * down[(i + 1) % 3];
        length += place->normal[i] * place->normal[i];
        step += place->normal[i] * (header->second_position[i] - place->position[i]);
    }
    if (length < 0.5) /* no orientation is given, so axial is the best guess */
        memcpy(place->normal, (double[]){0, 0, 1}, sizeof place->normal);

    /* DICOM gives the distance between rows first. */
    const double *spacing =
        header->pixel_spacing[0] > 0 ? header->pixel_spacing : header->imager_spacing;
    raster->spacing[0] = fabs(spacing[1]);
    raster->spacing[1] = fabs(spacing[0]);
    raster->spacing[2] =
        fabs(header->slice_spacing != 0 ? header->slice_spacing : header->thickness);
    if (place->has_position && fabs(step) > 0)
        raster->spacing[2] = fabs(step);
}

static void describe_values(DicomHeader *header, Raster *raster) {
    raster->inverted = header_is(header, "MONOCHROME1");
    raster->rescale_count = header->frame_rescale_count ? header->frame_rescale_count : 1;
    Rescale *rescales = header->frame_rescale_count ? header->frame_rescales : &header->rescale;
    for (int64_t i = 0; i < raster->rescale_count; i++)
        rescales[i].slope = rescales[i].slope != 0 ? rescales[i].slope : 1;
    raster->rescales = rescales;
    /* An 8-bit capture of a CT picture has been windowed already. */
    const bool is_ct =
        strcmp(header->modality, "CT") == 0 && (raster->bits > 8 || rescales[0].intercept != 0);
    raster->hounsfield = is_ct || strcmp(header->rescale_type, "HU") == 0;
}

tc_status header_describe(DicomHeader *header, bool is_big_endian, Raster *raster) {
    const int allocated = header->bits_allocated;
    *raster = (Raster){.width = header->columns,
                       .height = header->rows,
                       .frames = (int64_t)fmin(fmax(header->frames, 1), 0x1p40),
                       .samples = header->samples ? header->samples : 1,
                       .sample_bytes = allocated / 8,
                       .kind = header->is_signed ? SAMPLE_SIGNED : SAMPLE_UNSIGNED,
                       .bits = header->bits_stored ? header->bits_stored : allocated};
    TRY(raster_check_size(raster));
    if ((allocated != 8 && allocated != 16 && allocated != 32) || raster->bits > allocated)
        return FAIL(TC_BAD_DATA, "DICOM samples of %d bits in %d cannot be read", raster->bits,
                    allocated);
    if (header->frame_rescale_count && header->frame_rescale_count < raster->frames)
        return FAIL(TC_BAD_DATA, "only some of the DICOM frames have a rescale");
    describe_geometry(header, raster);

    const bool is_rgb =
        header_is(header, "RGB") || header_is(header, "YBR_RCT") || header_is(header, "YBR_ICT");
    const bool is_ybr = header_is(header, "YBR_FULL") || header_is(header, "YBR_FULL_422");
    if (raster->samples == 3 && (is_rgb || (is_ybr && allocated == 8)))
        raster->colour = COLOUR_RGB;
    else if (raster->samples == 1 && header_is(header, "PALETTE COLOR"))
        return expand_palette(header, is_big_endian, raster);
    else if (raster->samples == 1)
        describe_values(header, raster);
    else
        return FAIL(TC_BAD_DATA, "DICOM colours of the kind %s cannot be read",
                    header->photometric);
    return TC_OK;
}

void header_release(DicomHeader *header) {
    for (int c = 0; c < 3; c++)
        memory_free(header->tables[c].data);
    memory_free(header->frame_rescales);
    memory_free(header->palette);
}
