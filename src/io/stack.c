#include "io/stack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "io/samples.h"
#include "io/source.h"

/* Positions are written with few decimals. */
static const double SAME_POSITION_MM = 1e-3;
static const double SAME_NORMAL_COSINE = 0.999;
static const double GAP_RATIO = 1.4;

typedef struct Slice {
    char *path;
    int width, height, channels;
    SlicePlace place;
    double depth; /* along the first slice's normal */
} Slice;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static tc_status read_header(char *path, bool labels, Slice *slice) {
    Source *source;
    TRY(source_open(path, &source));
    *slice = (Slice){.path = path,
                     .width = source->width,
                     .height = source->height,
                     .channels = samples_channels(&source->raster, labels),
                     .place = source->raster.place};
    const int frames = (int)source->raster.frames;
    source_close(source);
    if (frames > 1)
        return FAIL(TC_BAD_DATA, "%s: has %d frames, so it is no slice of a stack", path, frames);
    return TC_OK;
}

static tc_status check_alike(const char *folder, const Slice *first, const Slice *other) {
    if (strcmp(first->place.series, other->place.series) != 0)
        return FAIL(TC_BAD_DATA, "%s: mixes series, such as those of %s and %s; give each a folder",
                    folder, first->path, other->path);
    if (first->width != other->width || first->height != other->height ||
        first->channels != other->channels)
        return FAIL(TC_BAD_DATA, "%s: not one stack: %s is %d x %d x %d, but %s is %d x %d x %d",
                    folder, first->path, first->width, first->height, first->channels, other->path,
                    other->width, other->height, other->channels);
    if (first->place.has_position != other->place.has_position)
        return FAIL(TC_BAD_DATA, "%s: only one of %s and %s has a position", folder, first->path,
                    other->path);
    if (first->place.has_position &&
        dot(first->place.normal, other->place.normal) < SAME_NORMAL_COSINE)
        return FAIL(TC_BAD_DATA, "%s: the slices %s and %s are not parallel", folder, first->path,
                    other->path);
    return TC_OK;
}

static int compare_numbers(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

static int compare_depths(const void *a, const void *b) {
    return compare_numbers(&((const Slice *)a)->depth, &((const Slice *)b)->depth);
}

static tc_status check_steps(const char *folder, const Slice *slices, size_t count,
                             tc_listener listener, double *spacing) {
    AUTO_FREE double *steps = NULL;
    TRY(ALLOCATE(steps, count - 1));
    for (size_t i = 1; i < count; i++) {
        steps[i - 1] = slices[i].depth - slices[i - 1].depth;
        if (steps[i - 1] < SAME_POSITION_MM)
            return FAIL(TC_BAD_DATA, "%s: duplicate position: %s and %s both lie at %g mm", folder,
                        slices[i - 1].path, slices[i].path, slices[i].depth);
    }
    qsort(steps, count - 1, sizeof *steps, compare_numbers);
    *spacing = steps[(count - 2) / 2];
    for (size_t i = 1; i < count; i++) {
        const double step = slices[i].depth - slices[i - 1].depth;
        if (fmax(step / *spacing, *spacing / step) > GAP_RATIO)
            listener_tell(listener, "%s: a gap of %g mm between %s and %s, where %g mm is usual",
                          folder, step, slices[i - 1].path, slices[i].path, *spacing);
    }
    return TC_OK;
}

tc_status stack_arrange(const char *folder, tc_files *files, const tc_picture_options *options,
                        double *spacing) {
    AUTO_FREE Slice *slices = NULL;
    TRY(ALLOCATE(slices, files->count));
    for (size_t i = 0; i < files->count; i++) {
        TRY(read_header(files->paths[i], options->labels, &slices[i]));
        TRY(check_alike(folder, &slices[0], &slices[i]));
        slices[i].depth = dot(slices[i].place.position, slices[0].place.normal);
    }
    if (!slices[0].place.has_position) {
        if (slices[0].place.series[0])
            listener_tell(options->listener, "%s: the slices have no positions, so go by name",
                          folder);
        return TC_OK;
    }
    qsort(slices, files->count, sizeof *slices, compare_depths);
    for (size_t i = 0; i < files->count; i++)
        files->paths[i] = slices[i].path;
    return check_steps(folder, slices, files->count, options->listener, spacing);
}
