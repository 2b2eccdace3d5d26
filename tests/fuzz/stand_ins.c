/* The plugins are linked in, so that their coverage counts. GDCM is left out, since it is not ours,
 * and so are pictures as rows, which need a device. */
#include <string.h>

#include "io/codec.h"
#include "io/plugin.h"
#include "plugins/gdcm.h"
#include "records/records.h"

extern const Codec bmp_codec, dicom_codec, nifti_codec, tiff_file_codec;

const void *plugin_load(const char *name, const char *symbol) {
    (void)symbol;
    if (strcmp(name, "bmp") == 0)
        return &bmp_codec;
    if (strcmp(name, "dicom") == 0)
        return &dicom_codec;
    return strcmp(name, "nifti") == 0 ? &nifti_codec : &tiff_file_codec;
}

const char *gdcm_syntax_name(const char *syntax) {
    return syntax;
}

bool gdcm_decode(const CompressedFrame *frame, void *samples) {
    (void)frame;
    (void)samples;
    return false;
}

tc_status pictures_load(tc_records *records, const char *const *paths, size_t count,
                        const tc_records_options *options) {
    (void)records, (void)paths, (void)count, (void)options;
    return FAIL(TC_BAD_DATA, "pictures are not read as rows here");
}
