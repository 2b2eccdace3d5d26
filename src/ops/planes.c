#include "ops/planes.h"

#include "kernels/halve.h"
#include "kernels/window.h"
#include "ops/maps.h"

enum {
    CPU_BAND = 12 /* rows; a vertical filter's reach above and below them stays in L1 */
};

Planes planes_plain(Slice slice, int width, int height, int count) {
    return (Planes){slice, width, height, count, {width, width * height}};
}

Planes planes_part(Planes planes, int left, int top, int width, int height) {
    planes.slice.offset += (size_t)((ptrdiff_t)top * planes.spacing.pitch + left);
    planes.width = width;
    planes.height = height;
    return planes;
}

Planes planes_range(Planes planes, int first, int count) {
    planes.slice.offset += (size_t)first * planes.spacing.stride;
    planes.count = count;
    return planes;
}

/* `tile_rows` is how many rows the kernel takes at once. */
static Patches cut(const tc_device *device, int jobs, int width, int height, int tile_rows) {
    const int rows = device->traits.target == ON_GPU ? tile_rows : CPU_BAND;
    return (Patches){strips_cut(device, divide_up(height, rows), jobs, width, device->traits.lanes),
                     rows};
}

static Grid grid_of(const Sequence *sequence, const Kernel *kernel, Patches patches) {
    return grid_spread(sequence->device, kernel->variants, patches.strips.count);
}

void planes_add_window(Sequence *sequence, Planes in, Window window, Planes out) {
    const window_args args = {.patches = cut(sequence->device, out.count, out.width, out.height, 1),
                              .in = in.spacing,
                              .out = out.spacing,
                              .width = out.width,
                              .height = out.height,
                              .left = window.left,
                              .top = window.top,
                              .whole_width = window.width,
                              .whole_height = window.height,
                              .doublings = window.doublings,
                              .first_row = window.first_row,
                              .flips = window.flips};
    LAUNCH(sequence, window, grid_of(sequence, &window_kernel, args.patches), args,
           .input = in.slice, .output = out.slice);
}

void planes_add_halving(Sequence *sequence, Planes in, bool takes_greatest, Planes out) {
    const halve_args args = {.patches = cut(sequence->device, out.count, out.width, out.height, 1),
                             .in = in.spacing,
                             .out = out.spacing,
                             .in_width = in.width,
                             .in_height = in.height,
                             .takes_greatest = takes_greatest};
    LAUNCH(sequence, halve, grid_of(sequence, &halve_kernel, args.patches), args, .input = in.slice,
           .output = out.slice);
}

void planes_add_variation(Sequence *sequence, Planes in, Variation variation, int left, int top,
                          int whole_width, Planes out) {
    const vary_args args = {.patches = cut(sequence->device, 1, out.width, out.height, 1),
                            .variation = variation,
                            .width = out.width,
                            .height = out.height,
                            .in_pitch = in.spacing.pitch,
                            .out_pitch = out.spacing.pitch,
                            .first_pixel = top * whole_width + left,
                            .whole_width = whole_width};
    LAUNCH(sequence, vary, grid_of(sequence, &vary_kernel, args.patches), args, .input = in.slice,
           .output = out.slice);
}

static Patches cut_jobs(const Sequence *sequence, Jobs jobs, Planes planes, int tile_rows) {
    return cut(sequence->device, jobs.count, planes.width + jobs.most_columns,
               planes.height + jobs.most_rows, tile_rows);
}

void planes_add_filters(Sequence *sequence, Jobs jobs, Slice taps, Planes in, Planes out) {
    if (jobs.count == 0)
        return;
    const filter_args args = {cut_jobs(sequence, jobs, out, FILTER_ROWS), out.width, out.height,
                              in.spacing.pitch, out.spacing.pitch};
    LAUNCH(sequence, filter, grid_of(sequence, &filter_kernel, args.patches), args,
           .jobs = jobs.table, .taps = taps, .input = in.slice, .output = out.slice);
}

void planes_add_gabors(Sequence *sequence, Jobs jobs, Slice taps, bool clips, Planes planes) {
    if (jobs.count == 0)
        return;
    const gabor_args args = {cut_jobs(sequence, jobs, planes, GABOR_ROWS), planes.width,
                             planes.height, planes.spacing.pitch, clips};
    LAUNCH(sequence, gabor, grid_of(sequence, &gabor_kernel, args.patches), args,
           .jobs = jobs.table, .taps = taps, .planes = planes.slice);
}

void planes_add_relations(Sequence *sequence, Jobs jobs, Planes planes) {
    if (jobs.count == 0)
        return;
    const relate_args args = {cut_jobs(sequence, jobs, planes, 1), planes.spacing, planes.width,
                              planes.height};
    LAUNCH(sequence, relate, grid_of(sequence, &relate_kernel, args.patches), args,
           .jobs = jobs.table, .planes = planes.slice);
}

void planes_add_descriptor(Sequence *sequence, Descriptor descriptor, Planes planes) {
    const descriptor_args args = {.patches =
                                      cut(sequence->device, 1, planes.width, planes.height, 1),
                                  .spacing = planes.spacing,
                                  .width = planes.width,
                                  .height = planes.height,
                                  .count = descriptor.count,
                                  .to = descriptor.to,
                                  .unit = descriptor.unit,
                                  .shortest = descriptor.shortest};
    LAUNCH(sequence, descriptor, grid_of(sequence, &descriptor_kernel, args.patches), args,
           .offsets = descriptor.offsets, .planes = planes.slice);
}
