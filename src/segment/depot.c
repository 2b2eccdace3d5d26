#include "segment/depot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"

enum {
    BOUNCE_FLOATS = 64 << 10
};

void depot_release(Depot *depot) {
    store_release(&depot->store);
    if (depot->file)
        fclose(depot->file);
    memory_free(depot->bounce);
    *depot = (Depot){.store = depot->store};
}

tc_status depot_reserve(Depot *depot, size_t shelf_floats, size_t staging_floats) {
    depot->shelved = depot->spilled = depot->staged = 0;
    if (shelf_floats <= depot->shelf_floats && staging_floats <= depot->staging_floats)
        return TC_OK;
    depot_release(depot);
    TRY(ALLOCATE(depot->bounce, staging_floats ? BOUNCE_FLOATS : 0));
    depot->shelf = store_floats(&depot->store, shelf_floats);
    depot->staging = store_floats(&depot->store, staging_floats);
    TRY(depot->store.status);
    depot->shelf_floats = shelf_floats;
    depot->staging_floats = staging_floats;
    return TC_OK;
}

Sheet depot_new_sheet(Depot *depot, int width, int height, int count) {
    const uint64_t floats = (uint64_t)width * height * count;
    const bool is_spilled = depot->shelved + floats > depot->shelf_floats;
    uint64_t *used = is_spilled ? &depot->spilled : &depot->shelved;
    *used += floats;
    return (Sheet){width, height, count, is_spilled, *used - floats};
}

Sheet sheet_range(Sheet sheet, int first, int count) {
    sheet.place += (uint64_t)first * sheet.width * sheet.height;
    sheet.count = count;
    return sheet;
}

/* ---- The file ---- */

/* Not /tmp, which is often memory. */
static const char *spill_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static tc_status fail_to_spill(void) {
    return FAIL(
        TC_FILE_FAILED,
        "%s: cannot hold the maps that do not fit in memory: %s (TMPDIR names another folder)",
        spill_folder(), strerror(errno));
}

static tc_status open_file(Depot *depot) {
    AUTO_FREE char *path = memory_printf("%s/tercet-XXXXXX", spill_folder());
    if (!path)
        return TC_OUT_OF_MEMORY;
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_spill();
    unlink(path);
    depot->file = fdopen(descriptor, "w+b");
    if (depot->file)
        return TC_OK;
    const tc_status status = fail_to_spill();
    close(descriptor);
    return status;
}

static tc_status seek(Depot *depot, uint64_t place) {
    if (!depot->file)
        TRY(open_file(depot));
    return fseeko(depot->file, (off_t)(place * sizeof(float)), SEEK_SET) == 0 ? TC_OK
                                                                              : fail_to_spill();
}

static tc_status write_file(Depot *depot, const float *values, size_t count) {
    return fwrite(values, sizeof *values, count, depot->file) == count ? TC_OK : fail_to_spill();
}

static tc_status read_file(Depot *depot, float *values, size_t count) {
    return fread(values, sizeof *values, count, depot->file) == count ? TC_OK : fail_to_spill();
}

/* ---- Rows ---- */

static uint64_t place_of(Sheet sheet, int row) {
    return sheet.place + (uint64_t)row * sheet.width;
}

tc_status depot_write(Depot *depot, Sheet sheet, int first_row, int rows, const float *values) {
    const size_t count = (size_t)rows * sheet.width;
    if (!sheet.is_spilled)
        return slice_write(slice_after(depot->shelf, (size_t)place_of(sheet, first_row)), values,
                           count);
    TRY(seek(depot, place_of(sheet, first_row)));
    return write_file(depot, values, count);
}

tc_status depot_read(Depot *depot, Sheet sheet, int first_row, int rows, float *values) {
    const size_t count = (size_t)rows * sheet.width;
    if (!sheet.is_spilled)
        return slice_read(slice_after(depot->shelf, (size_t)place_of(sheet, first_row)), values,
                          count);
    TRY(seek(depot, place_of(sheet, first_row)));
    return read_file(depot, values, count);
}

/* ---- Bands ---- */

static tc_status move_band(Depot *depot, Sheet sheet, int first_row, Planes band, bool to_file) {
    const size_t floats = (size_t)band.width * band.height;
    for (int plane = 0; sheet.is_spilled && plane < sheet.count; plane++) {
        TRY(seek(depot, place_of(sheet_range(sheet, plane, 1), first_row)));
        for (size_t done = 0; done < floats; done += BOUNCE_FLOATS) {
            const Slice slice = slice_after(planes_range(band, plane, 1).slice, done);
            const size_t count = floats - done < BOUNCE_FLOATS ? floats - done : BOUNCE_FLOATS;
            TRY(to_file ? slice_read(slice, depot->bounce, count)
                        : read_file(depot, depot->bounce, count));
            TRY(to_file ? write_file(depot, depot->bounce, count)
                        : slice_write(slice, depot->bounce, count));
        }
    }
    return TC_OK;
}

tc_status depot_open_output(Depot *depot, Sheet sheet, int first_row, int rows, Planes *band) {
    if (!sheet.is_spilled) {
        const Planes whole = planes_plain(slice_after(depot->shelf, (size_t)sheet.place),
                                          sheet.width, sheet.height, sheet.count);
        *band = planes_part(whole, 0, first_row, sheet.width, rows);
        return TC_OK;
    }
    *band = planes_plain(slice_after(depot->staging, (size_t)depot->staged), sheet.width, rows,
                         sheet.count);
    depot->staged += (uint64_t)sheet.width * rows * sheet.count;
    REQUIRE(depot->staged <= depot->staging_floats,
            "more bands were opened than there is room for");
    return TC_OK;
}

tc_status depot_open_input(Depot *depot, Sheet sheet, int first_row, int rows, Planes *band) {
    TRY(depot_open_output(depot, sheet, first_row, rows, band));
    return move_band(depot, sheet, first_row, *band, false);
}

tc_status depot_save(Depot *depot, Sheet sheet, int first_row, Planes band) {
    return move_band(depot, sheet, first_row, band, true);
}

void depot_close_bands(Depot *depot) {
    depot->staged = 0;
}
