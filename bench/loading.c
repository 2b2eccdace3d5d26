/* The two C sides of loading.py.
 *
 *   bench-loading decode THREADS FILE...   libjpeg-turbo alone, into a buffer that is reused
 *   bench-loading table THREADS FILE       every column as floats; prints seconds and their sum */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "tercet/io.h"

enum {
    BAND_ROWS = 16
};

static tc_status decode(const char *path) {
    static _Thread_local JSAMPLE band[BAND_ROWS * 4 * JPEG_MAX_DIMENSION / 8];
    AUTO_FREE char *contents = NULL;
    size_t size;
    TRY(file_read(path, TC_MAX_PIECE_BYTES, &contents, &size));
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, (const unsigned char *)contents, size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_start_decompress(&jpeg);
    const size_t row_bytes = (size_t)jpeg.output_width * jpeg.output_components;
    REQUIRE(BAND_ROWS * row_bytes <= sizeof band, "%s is too wide", path);
    JSAMPROW rows[BAND_ROWS];
    for (int i = 0; i < BAND_ROWS; i++)
        rows[i] = band + i * row_bytes;
    while (jpeg.output_scanline < jpeg.output_height)
        jpeg_read_scanlines(&jpeg, rows, BAND_ROWS);
    jpeg_destroy_decompress(&jpeg);
    return TC_OK;
}

static tc_status decode_all(char **paths, int count, int threads) {
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures) num_threads(threads)
    for (int i = 0; i < count; i++)
        failures += decode(paths[i]) != TC_OK;
    return failures ? FAIL(TC_FILE_FAILED, "%d files were not decoded", failures) : TC_OK;
}

static tc_status convert(const tc_table *table, double start) {
    const tc_table_info *info = tc_table_describe(table);
    AUTO_FREE size_t *columns = NULL;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(columns, info->columns));
    TRY(ALLOCATE(values, info->rows * info->columns));
    for (size_t i = 0; i < info->columns; i++)
        columns[i] = i;
    TRY(tc_table_numbers(table, columns, info->columns, TC_MISSING_REFUSED, values));
    const double seconds = clock_seconds() - start;
    double sum = 0;
    for (size_t i = 0; i < info->rows * info->columns; i++)
        sum += values[i];
    printf("%.6f %.17g\n", seconds, sum);
    return TC_OK;
}

static tc_status load_table(const char *path, int threads) {
    const double start = clock_seconds();
    tc_table *table;
    TRY(tc_table_read(path, &(tc_table_options){.threads = threads}, &table));
    const tc_status status = convert(table, start);
    tc_table_destroy(table);
    return status;
}

static tc_status run(int argc, char **argv) {
    REQUIRE(argc >= 4, "usage: bench-loading decode|table THREADS FILE...");
    const int threads = (int)strtol(argv[2], NULL, 10);
    return strcmp(argv[1], "table") == 0 ? load_table(argv[3], threads)
                                         : decode_all(argv + 3, argc - 3, threads);
}

int main(int argc, char **argv) {
    if (run(argc, argv) == TC_OK)
        return 0;
    fprintf(stderr, "%s\n", tc_error_message());
    return 1;
}
