/* Pictures of every format: our parsers of DICOM, PNM, BMP and NIfTI, and our use of libraries. */
#include "fuzz.h"

void fuzz(char *bytes, size_t size) {
    fuzz_read_picture(fuzz_save(bytes, size));
}
