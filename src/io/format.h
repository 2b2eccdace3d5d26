/* The formats that there are, and how to tell them apart. */
#ifndef TERCET_IO_FORMAT_H
#define TERCET_IO_FORMAT_H

#include "io/codec.h"

extern const Codec png_codec, jpeg_codec, pnm_codec, npy_codec;

/* By content. TC_BAD_DATA if the file is no picture. */
tc_status format_of_file(const char *path, tc_format *format, int64_t *file_size);

/* By the name's ending, in either case. */
bool format_of_name(const char *path, tc_format *format);
bool name_ends_with(const char *name, const char *ending);

const char *format_name(tc_format format);

/* Loads the format's plugin, if it has one. `path` is for the message. */
tc_status format_codec(tc_format format, const char *path, const Codec **codec);

#endif
