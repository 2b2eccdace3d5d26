#include "plugins/nifti_header.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

typedef union StoredHeader {
    int32_t size;
    nifti_1_header one;
    nifti_2_header two;
} StoredHeader;

enum {
    EXTENDER_BYTES = 4
};

static const struct {
    int code;
    SampleKind kind;
    int samples, sample_bytes;
} types[] = {{DT_UINT8, SAMPLE_UNSIGNED, 1, 1},  {DT_INT8, SAMPLE_SIGNED, 1, 1},
             {DT_UINT16, SAMPLE_UNSIGNED, 1, 2}, {DT_INT16, SAMPLE_SIGNED, 1, 2},
             {DT_UINT32, SAMPLE_UNSIGNED, 1, 4}, {DT_INT32, SAMPLE_SIGNED, 1, 4},
             {DT_UINT64, SAMPLE_UNSIGNED, 1, 8}, {DT_INT64, SAMPLE_SIGNED, 1, 8},
             {DT_FLOAT32, SAMPLE_FLOAT, 1, 4},   {DT_FLOAT64, SAMPLE_FLOAT, 1, 8},
             {DT_RGB24, SAMPLE_UNSIGNED, 3, 1},  {DT_RGBA32, SAMPLE_UNSIGNED, 4, 1}};

static tc_status describe_type(int code, Raster *raster) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == code) {
            raster->kind = types[i].kind;
            raster->samples = types[i].samples;
            raster->sample_bytes = types[i].sample_bytes;
            raster->colour = types[i].samples > 1 ? COLOUR_RGB : COLOUR_GREY;
            return TC_OK;
        }
    return FAIL(TC_BAD_DATA, "NIfTI voxels of type %s cannot be read", nifti_datatype_string(code));
}

/* Everything that nifti_clib would print a complaint about, or overflow on. */
static tc_status check(const StoredHeader *stored, bool is_version_2) {
    if (strncmp(is_version_2 ? stored->two.magic : stored->one.magic, "n+", 2) != 0)
        return FAIL(TC_BAD_DATA, "not a single-file NIfTI; convert it to .nii");
    const int64_t axes = is_version_2 ? stored->two.dim[0] : stored->one.dim[0];
    if (axes < 1 || axes > 7)
        return FAIL(TC_BAD_DATA, "bad NIfTI: the number of axes must be 1 to 7");
    double voxels = 1;
    for (int i = 1; i <= axes; i++) {
        const int64_t extent = is_version_2 ? stored->two.dim[i] : stored->one.dim[i];
        if (extent < (i <= 3))
            return FAIL(TC_BAD_DATA, "bad NIfTI: axis %d has no voxels", i);
        voxels *= fmax((double)extent, 1);
    }
    if (voxels > 0x1p56)
        return FAIL(TC_TOO_LARGE, "%.0f voxels are too many", voxels);
    return describe_type(is_version_2 ? stored->two.datatype : stored->one.datatype, &(Raster){0});
}

tc_status header_read(Flat *flat, NiftiHeader *header) {
    StoredHeader stored;
    TRY(flat_take(flat, &stored.size, sizeof stored.size));
    const bool is_swapped = (uint32_t)stored.size > UINT16_MAX;
    const uint32_t size = is_swapped ? __builtin_bswap32(stored.size) : (uint32_t)stored.size;
    if (size != sizeof stored.one && size != sizeof stored.two)
        return FAIL(TC_BAD_DATA, "not a NIfTI file; other pictures must be unzipped first");
    TRY(flat_take(flat, (char *)&stored + sizeof stored.size, size - sizeof stored.size));
    header->is_version_2 = size == sizeof stored.two;
    header->is_big_endian = is_swapped != IS_BIG_ENDIAN;
    if (is_swapped)
        swap_nifti_header(&stored, header->is_version_2 ? 2 : 1);
    TRY(check(&stored, header->is_version_2));
    header->image = header->is_version_2 ? nifti_convert_n2hdr2nim(stored.two, NULL)
                                         : nifti_convert_n1hdr2nim(stored.one, NULL);
    if (!header->image)
        return FAIL(TC_BAD_DATA, "bad NIfTI header");
    if (header->image->iname_offset < size + EXTENDER_BYTES)
        header->image->iname_offset = size + EXTENDER_BYTES;
    return TC_OK;
}

tc_status header_make(const Sheet *sheet, NiftiHeader *header) {
    const int64_t extents[8] = {3, sheet->width, sheet->height, sheet->frames, 1, 1, 1, 1};
    nifti_image *image = header->image = nifti_make_new_nim(extents, DT_UINT8, 0);
    if (!image)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    image->sform_code = NIFTI_XFORM_ALIGNED_ANAT;
    image->xyz_units = sheet->spacing[0] > 0 ? NIFTI_UNITS_MM : NIFTI_UNITS_UNKNOWN;
    image->sto_xyz = (nifti_dmat44){.m[3][3] = 1};
    double *const steps[] = {&image->dx, &image->dy, &image->dz};
    for (int axis = 0; axis < 3; axis++) {
        *steps[axis] = image->pixdim[axis + 1] =
            sheet->spacing[axis] > 0 ? sheet->spacing[axis] : 1;
        image->sto_xyz.m[axis][axis] = axis < 2 ? -*steps[axis] : *steps[axis];
        header->is_version_2 |= extents[axis + 1] > INT16_MAX;
    }
    return TC_OK;
}

void header_set_pixel(NiftiHeader *header, tc_pixel pixel) {
    static const int codes[] = {[TC_PIXEL_GREY8] = DT_UINT8,
                                [TC_PIXEL_GREY16] = DT_UINT16,
                                [TC_PIXEL_RGB8] = DT_RGB24,
                                [TC_PIXEL_PALETTE8] = DT_UINT8};
    nifti_image *image = header->image;
    image->datatype = codes[pixel];
    nifti_datatype_sizes(image->datatype, &image->nbyper, &image->swapsize);
    image->scl_slope = 1;
    image->scl_inter = image->cal_min = image->cal_max = 0;
    image->intent_code = pixel == TC_PIXEL_PALETTE8 ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
    image->intent_name[0] = image->descrip[0] = image->aux_file[0] = '\0';
    image->nifti_type = NIFTI_FTYPE_NIFTI1_1;
    image->iname_offset =
        (header->is_version_2 ? sizeof(nifti_2_header) : sizeof(nifti_1_header)) + EXTENDER_BYTES;
}

bool header_write(const NiftiHeader *header, gzFile file) {
    struct {
        StoredHeader stored;
        char extender[EXTENDER_BYTES];
    } start;
    memset(&start, 0, sizeof start);
    if (header->is_version_2) {
        nifti_convert_nim2n2hdr(header->image, &start.stored.two);
        memcpy(start.stored.two.magic, "n+2\0\r\n\032\n", sizeof start.stored.two.magic);
    } else {
        nifti_convert_nim2n1hdr(header->image, &start.stored.one);
    }
    return gzwrite(file, &start, (unsigned)header->image->iname_offset) > 0;
}

/* For each stored axis: which upright axis it becomes, and whether it runs the other way. */
static void find_directions(const nifti_image *image, int becomes[3], bool is_flipped[3]) {
    int codes[3] = {0};
    if (image->sform_code > 0 || image->qform_code > 0)
        nifti_dmat44_to_orientation(image->sform_code > 0 ? image->sto_xyz : image->qto_xyz,
                                    &codes[0], &codes[1], &codes[2]);
    /* A lone slice keeps its plane, and a sagittal or coronal one has the head at the top. */
    const bool keeps_plane = image->ndim < 3 || image->nz == 1 || !codes[0];
    for (int axis = 0; axis < 3; axis++) {
        const int code = codes[axis];
        becomes[axis] = keeps_plane ? axis : (code - 1) / 2;
        is_flipped[axis] = code == NIFTI_L2R || code == NIFTI_P2A ||
                           code == (becomes[axis] == 1 ? NIFTI_I2S : NIFTI_S2I);
    }
}

static double mm_of_unit(int unit) {
    if (unit == NIFTI_UNITS_METER)
        return 1e3;
    return unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

tc_status header_lay_out(const NiftiHeader *header, Raster *raster, FlatLayout *layout) {
    const nifti_image *image = header->image;
    TRY(describe_type(image->datatype, raster));
    int becomes[3];
    bool is_flipped[3];
    find_directions(image, becomes, is_flipped);

    int64_t extents[3] = {0};
    int64_t steps[3] = {0};
    int64_t origin = 0;
    int64_t step = (int64_t)raster_pixel_bytes(raster);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t extent = axis < image->ndim ? image->dim[axis + 1] : 1;
        extents[becomes[axis]] = extent;
        steps[becomes[axis]] = is_flipped[axis] ? -step : step;
        origin += is_flipped[axis] ? (extent - 1) * step : 0;
        raster->spacing[becomes[axis]] =
            fabs(image->pixdim[axis + 1]) * mm_of_unit(image->xyz_units);
        step *= extent;
    }
    raster->width = extents[0];
    raster->height = extents[1];
    raster->frames = extents[2];
    for (int axis = 4; axis <= image->ndim; axis++)
        raster->frames *= image->dim[axis] > 1 ? image->dim[axis] : 1;
    TRY(raster_check_size(raster));

    *layout = flat_plain_layout(raster);
    layout->grid.origin = origin;
    layout->grid.column_step = steps[0];
    layout->grid.row_step = steps[1];
    layout->frame_step = steps[2];
    layout->depth = (int)extents[2];
    return TC_OK;
}
