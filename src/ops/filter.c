/* The public face of ops/planes.h. */
#include "tercet/filter.h"

#include "core/memory.h"
#include "ops/planes.h"
#include "ops/store.h"
#include "tercet/pixels.h"

enum {
    MOST_PIXELS = 1 << 30,
    CPU_BAND_FLOATS = 128 << 10, /* a band and its half-filtered copy stay in two cores' L2 */
    GPU_BAND_FLOATS = 4 << 20,
    FEWEST_BAND_ROWS = 64
};

/* A picture goes through in bands: mirrored, filtered across, and filtered down. */
struct tc_filter {
    Store store;
    Sequence sequence;
    uint64_t in_serial, out_serial; /* of the buffers that the sequence is for */
    tc_planes planes;
    int across, down; /* taps */
    int band_rows;
    Planes mirrored, halfway;
    Slice taps, across_job, down_job;
};

static double pixels_in(tc_planes planes) {
    return (double)planes.width * planes.height * planes.count;
}

static tc_status check_planes(tc_planes planes) {
    REQUIRE(planes.width > 0 && planes.height > 0 && planes.count > 0, "the planes are empty");
    if (planes.width > TC_MAX_SIDE || planes.height > TC_MAX_SIDE ||
        pixels_in(planes) >= MOST_PIXELS)
        return FAIL(TC_TOO_LARGE, "%d planes of %d x %d pixels are too large for one call",
                    planes.count, planes.width, planes.height);
    return TC_OK;
}

static tc_status check_buffers(const tc_buffer *in, tc_planes from, const tc_buffer *out,
                               tc_planes to) {
    REQUIRE(in && out && in != out && in->device == out->device,
            "the input and output must be two buffers of one device");
    REQUIRE((double)in->bytes >= pixels_in(from) * sizeof(float) &&
                (double)out->bytes >= pixels_in(to) * sizeof(float),
            "a buffer is smaller than its planes");
    return TC_OK;
}

static Planes planes_in(const tc_buffer *buffer, tc_planes planes) {
    return planes_plain((Slice){buffer, 0}, planes.width, planes.height, planes.count);
}

static tc_status lay_out(tc_filter *filter, tc_taps across, tc_taps down) {
    Store *store = &filter->store;
    const Traits *traits = &store->device->traits;
    const int pitch = round_up(filter->planes.width + across.count, traits->lanes) + traits->lanes;
    const int band_floats = traits->target == ON_GPU ? GPU_BAND_FLOATS : CPU_BAND_FLOATS;
    filter->band_rows =
        smaller(filter->planes.height, larger(band_floats / pitch, FEWEST_BAND_ROWS));
    const int rows = filter->band_rows + down.count - 1;
    filter->mirrored = planes_plain(store_floats(store, (size_t)pitch * rows), pitch, rows, 1);
    filter->halfway = planes_plain(store_floats(store, (size_t)pitch * rows), pitch, rows, 1);

    const FilterJob jobs[] = {{.step = 1, .taps = across.count},
                              {.step = pitch, .first_tap = across.count, .taps = down.count}};
    const size_t words = sizeof *jobs / sizeof(float);
    filter->across_job = store_copy(store, (const void *)jobs, 2 * words);
    filter->down_job = slice_after(filter->across_job, words);
    filter->taps = store_floats(store, (size_t)across.count + down.count);
    TRY(store->status);
    TRY(slice_write(filter->taps, across.values, across.count));
    return slice_write(slice_after(filter->taps, across.count), down.values, down.count);
}

tc_status tc_filter_create(tc_device *device, tc_planes planes, tc_taps across, tc_taps down,
                           tc_filter **filter) {
    *filter = NULL;
    TRY(check_planes(planes));
    REQUIRE(device && across.values && down.values && smaller(across.count, down.count) > 0 &&
                larger(across.count, down.count) <= TC_MOST_TAPS,
            "a filter needs a device, and 1 to %d taps each way", TC_MOST_TAPS);
    TRY(ALLOCATE(*filter, 1));
    **filter = (tc_filter){.store = {.device = device},
                           .sequence = {.device = device},
                           .planes = planes,
                           .across = across.count,
                           .down = down.count};
    const tc_status status = lay_out(*filter, across, down);
    if (status != TC_OK) {
        tc_filter_destroy(*filter);
        *filter = NULL;
    }
    return status;
}

void tc_filter_destroy(tc_filter *filter) {
    if (filter) {
        sequence_clear(&filter->sequence);
        store_release(&filter->store);
    }
    memory_free(filter);
}

static void add_band(tc_filter *filter, Planes in, int top, Planes out) {
    Sequence *sequence = &filter->sequence;
    const int rows = out.height + filter->down - 1;
    const Window window = {.left = -((filter->across - 1) / 2),
                           .top = top - (filter->down - 1) / 2,
                           .width = in.width,
                           .height = in.height};
    const Planes halfway = planes_part(filter->halfway, 0, 0, in.width, rows);
    planes_add_window(sequence, in, window,
                      planes_part(filter->mirrored, 0, 0, in.width + filter->across - 1, rows));
    planes_add_filters(sequence, (Jobs){.table = filter->across_job, .count = 1}, filter->taps,
                       filter->mirrored, halfway);
    planes_add_filters(sequence, (Jobs){.table = filter->down_job, .count = 1}, filter->taps,
                       halfway, out);
}

tc_status tc_filter_apply(tc_filter *filter, const tc_buffer *in, tc_buffer *out) {
    const tc_planes size = filter->planes;
    TRY(check_buffers(in, size, out, size));
    REQUIRE(in->device == filter->store.device, "the buffers are on another device");
    if (in->serial != filter->in_serial || out->serial != filter->out_serial ||
        filter->sequence.status != TC_OK) {
        sequence_clear(&filter->sequence);
        filter->in_serial = in->serial;
        filter->out_serial = out->serial;
        for (int plane = 0; plane < size.count; plane++)
            for (int top = 0; top < size.height; top += filter->band_rows)
                add_band(filter, planes_range(planes_in(in, size), plane, 1), top,
                         planes_part(planes_range(planes_in(out, size), plane, 1), 0, top,
                                     size.width, smaller(filter->band_rows, size.height - top)));
    }
    return sequence_run(&filter->sequence);
}

tc_planes tc_resampled(tc_planes planes, tc_resampling how) {
    if (how == TC_DOUBLE)
        return (tc_planes){2 * planes.width, 2 * planes.height, planes.count};
    return (tc_planes){divide_up(planes.width, 2), divide_up(planes.height, 2), planes.count};
}

tc_status tc_resample(tc_planes planes, tc_resampling how, const tc_buffer *in, tc_buffer *out) {
    REQUIRE((unsigned)how <= TC_DOUBLE, "unknown kind of resampling");
    TRY(check_planes(planes));
    const tc_planes size = tc_resampled(planes, how);
    TRY(check_planes(size));
    TRY(check_buffers(in, planes, out, size));
    Sequence sequence = {.device = in->device};
    if (how == TC_DOUBLE)
        planes_add_window(&sequence, planes_in(in, planes),
                          (Window){.width = size.width, .height = size.height, .doublings = 1},
                          planes_in(out, size));
    else
        planes_add_halving(&sequence, planes_in(in, planes), how == TC_HALVE_BY_MAX,
                           planes_in(out, size));
    return sequence_run_once(&sequence);
}
