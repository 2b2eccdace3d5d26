#include "io/picture.h"

#include <inttypes.h>

#include "core/memory.h"
#include "io/format.h"
#include "io/samples.h"
#include "io/stack.h"

static tc_picture_info describe(const Source *source, bool labels) {
    const Raster *raster = &source->raster;
    const bool is_sideways = source->width != raster->width;
    return (tc_picture_info){
        .format = source->format,
        .format_name = format_name(source->format),
        .width = source->width,
        .height = source->height,
        .frames = (int)raster->frames,
        .channels = samples_channels(raster, labels),
        .bits = samples_bits(raster),
        .units = samples_units(raster),
        .spacing = {raster->spacing[is_sideways], raster->spacing[!is_sideways],
                    raster->spacing[2]},
    };
}

static tc_status set_up(tc_picture *picture, const char *path, const tc_picture_options *options) {
    picture->labels = options->labels;
    TRY(tc_files_list(path, false, options->listener, &picture->files));
    tc_files *files = picture->files;
    if (files->count == 0)
        return FAIL(TC_BAD_DATA, "%s: the folder holds no pictures", path);

    double spacing = 0;
    if (files->count > 1)
        TRY(stack_arrange(path, files, options, &spacing));
    TRY(source_open(files->paths[0], &picture->source));
    picture->info = describe(picture->source, picture->labels);
    if (files->count > 1) {
        picture->info.frames = (int)files->count;
        if (spacing > 0)
            picture->info.spacing[2] = spacing;
    }
    if (picture->source->raster.pages_left_out)
        listener_tell(options->listener, "%s: left out %" PRId64 " pages of another size or kind",
                      path, picture->source->raster.pages_left_out);
    return TC_OK;
}

tc_status tc_picture_open(const char *path, const tc_picture_options *options,
                          tc_picture **picture) {
    REQUIRE(picture, "tc_picture_open needs a place for the picture");
    *picture = NULL;
    REQUIRE(path, "tc_picture_open needs a path");
    TRY(ALLOCATE(*picture, 1));
    const tc_status status = set_up(*picture, path, options ? options : &(tc_picture_options){0});
    if (status != TC_OK) {
        tc_picture_close(*picture);
        *picture = NULL;
    }
    return status;
}

void tc_picture_close(tc_picture *picture) {
    if (!picture)
        return;
    source_close(picture->source);
    tc_files_destroy(picture->files);
    memory_free(picture);
}

const tc_picture_info *tc_picture_describe(const tc_picture *picture) {
    return &picture->info;
}

tc_status picture_turn_to(tc_picture *picture, int frame, int *frame_in_file) {
    const tc_picture_info *info = &picture->info;
    REQUIRE(frame >= 0 && frame < info->frames, "there is no frame %d among %d", frame,
            info->frames);
    const size_t file = picture->files->count > 1 ? (size_t)frame : 0;
    *frame_in_file = frame - (int)file;
    if (picture->open_file == file)
        return source_revive(picture->source);

    Source *next;
    TRY(source_open(picture->files->paths[file], &next));
    if (next->width != info->width || next->height != info->height ||
        samples_channels(&next->raster, picture->labels) != info->channels) {
        source_close(next);
        return FAIL(TC_FILE_FAILED, "%s: changed while it was read", picture->files->paths[file]);
    }
    source_close(picture->source);
    picture->source = next;
    picture->open_file = file;
    return TC_OK;
}

tc_status tc_picture_read(tc_picture *picture, int frame, int first_row, int rows, float *values) {
    REQUIRE(picture && values, "tc_picture_read needs a picture and a place for the values");
    const tc_picture_info *info = &picture->info;
    REQUIRE(first_row >= 0 && rows >= 0 && rows <= info->height - first_row,
            "%d rows from row %d do not lie in a picture of %d", rows, first_row, info->height);
    TRY(picture_turn_to(picture, frame, &frame));

    Source *source = picture->source;
    for (int done = 0; done < rows; done += source->band_rows) {
        const int count = rows - done < source->band_rows ? rows - done : source->band_rows;
        const uint8_t *samples;
        TRY(source_rows(source, frame, first_row + done, count, &samples));
        samples_to_values(&source->raster, picture->labels, info->channels, frame, samples,
                          (size_t)count * info->width,
                          values + (size_t)done * info->width * info->channels);
    }
    return TC_OK;
}
