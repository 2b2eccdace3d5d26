/* Where whole pictures and maps are kept: on the device while there is room, and then in a file.
 * Either way, kernels see them a band of rows at a time. */
#ifndef TERCET_SEGMENT_DEPOT_H
#define TERCET_SEGMENT_DEPOT_H

#include <stdio.h>

#include "ops/planes.h"
#include "ops/store.h"

/* Planes with nothing between their rows. */
typedef struct Sheet {
    int width, height, count;
    bool is_spilled;
    uint64_t place; /* in floats, on the shelf or in the file */
} Sheet;

/* Starts as {.store = {.device = device}}. */
typedef struct Depot {
    Store store;
    Slice shelf, staging; /* for whole sheets, and for the open bands of spilled ones */
    size_t shelf_floats, staging_floats;
    uint64_t shelved, spilled, staged;
    FILE *file;
    float *bounce; /* between the file and the device */
} Depot;

/* Forgets all sheets, and makes at least that much room. */
tc_status depot_reserve(Depot *depot, size_t shelf_floats, size_t staging_floats);
void depot_release(Depot *depot);

Sheet depot_new_sheet(Depot *depot, int width, int height, int count);
Sheet sheet_range(Sheet sheet, int first, int count);

/* Rows of a sheet's first plane, from and to the host. */
tc_status depot_write(Depot *depot, Sheet sheet, int first_row, int rows, const float *values);
tc_status depot_read(Depot *depot, Sheet sheet, int first_row, int rows, float *values);

/* Opens a band of rows, to be read or else overwritten. */
tc_status depot_open_input(Depot *depot, Sheet sheet, int first_row, int rows, Planes *band);
tc_status depot_open_output(Depot *depot, Sheet sheet, int first_row, int rows, Planes *band);

/* Keeps what has been launched into a band. */
tc_status depot_save(Depot *depot, Sheet sheet, int first_row, Planes band);

/* Lets other bands take the place of the open ones, after the work that has been launched. */
void depot_close_bands(Depot *depot);

#endif
