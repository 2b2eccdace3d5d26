/* Every format gives the rows that it holds, or says what is wrong. */
#include "tercet/records.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/memory.h"
#include "support/scratch.h"
#include "support/sweep.h"
#include "tercet/plot.h"

TestSuite(records, .init = scratch_enter, .fini = scratch_leave);

static float values[16];

/* Reads the last rows, as many as `values` holds. */
static tc_status read_file(const char *path, const tc_records_options *options, size_t *count) {
    tc_records *records;
    tc_status status = tc_records_open(&path, 1, options, &records);
    if (status != TC_OK)
        return status;
    const tc_rows *rows = &tc_records_describe(records)->rows;
    const size_t room = COUNT_OF(values) / rows->columns;
    const size_t kept = rows->count < room ? rows->count : room;
    *count = rows->count * rows->columns;
    status = rows->read(rows->context, rows->count - kept, kept, values);
    tc_records_close(records);
    return status;
}

static void assert_rows(const char *path, const tc_records_options *options, const float *expected,
                        size_t count) {
    size_t found;
    ASSERT_OK(read_file(path, options, &found));
    cr_assert_eq(found, count, "%s", path);
    for (size_t i = 0; i < count; i++)
        cr_assert_float_eq(values[i], expected[i], 1e-5 * fabsf(expected[i]) + 1e-6,
                           "%s: value %zu is %g", path, i, values[i]);
}

static void assert_refused(const char *path, const tc_records_options *options, const char *words) {
    ASSERT_FAILS(read_file(path, options, &(size_t){0}), TC_BAD_DATA, words);
    ASSERT_CONTAINS(tc_error_message(), path);
}

static void write_joined(const char *path, const char *head, const void *body, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(head, file) >= 0 && fwrite(body, 1, size, file) == size &&
              !fclose(file));
}

static void write_npy(const char *path, const char *dictionary, const void *array, size_t size) {
    char file[256];
    snprintf(file, sizeof file, "\x93NUMPY\x01%c%c%c%-117s\n", 0, 118, 0, dictionary);
    memcpy(file + 128, array, size);
    ASSERT_OK(file_replace(path, file, 128 + size));
}

static void write_fcs(const char *path, const char *keywords, const void *events, size_t size) {
    char head[1024];
    const size_t start = 58 + strlen(keywords);
    snprintf(head, sizeof head, "FCS3.1    %8d%8zu%8zu%8zu%8d%8d%s", 58, start - 1, start,
             start + size - 1, 0, 0, keywords);
    write_joined(path, head, events, size);
}

static const float TABLE[] = {1, 2, 3, 4, 5, 6};

Test(records, the_same_table_in_every_format) {
    const char *const files[][2] = {
        {"a.csv", "id,name,x,y,label\n1,p,1,2,u\n2,q,3,4,v\n3,r,5,6,u\n"},
        {"b.tsv", "\xef\xbb\xbfx\ty\r\n1\t2\r\n3\t4\r\n5\t6"},
        {"dense.txt", "#made by hand, in 2 columns\n1 \t2\n# between\n3  4\n5 6\n"},
        {"c.lrn", "# note\n% 3\n% 3\n% 9\t1\t0\t1\n% Key\tfirst "
                  "one\tz\ty\n1\t1\t9\t2\n2\t3\t9\t4\n3\t5\t9\t6\n"},
        {"d.wts", "%1 3\n%2\n1 2\n3 4\n5 6\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        scratch_write(files[i][0], files[i][1]);
        assert_rows(files[i][0], NULL, TABLE, 6);
    }
    write_npy("e.npy", "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }",
              (double[]){1, 2, 3, 4, 5, 6}, 48);
    assert_rows("e.npy", NULL, TABLE, 6);
    write_npy("f.npy", "{'descr': '>i2', 'fortran_order': True, 'shape': (3, 2), }",
              (uint8_t[]){0, 1, 0, 3, 0, 5, 0, 2, 0, 4, 0, 6}, 12);
    assert_rows("f.npy", NULL, TABLE, 6);
}

Test(records, faults_are_named) {
    scratch_write("a.csv", "x,y\n1,2\n3,oops\n5,6\n7,8\n");
    assert_refused("a.csv", NULL, "row 3, column \"y\"");
    scratch_write("b.lrn", "% 5\n% 2\n% 9 1\n% Key x\n1 1\n2 3\n");
    assert_refused("b.lrn", NULL, "promises 5 rows");
    write_npy("c.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (60000, 60000), }", TABLE,
              24);
    assert_refused("c.npy", NULL, "cut short");
    write_npy("d.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1), }",
              (float[]){1, INFINITY}, 8);
    assert_refused("d.npy", NULL, "row 2, column \"1\"");
}

Test(records, columns_are_found_by_name) {
    const tc_features like = {.columns = 2, .names = (const char *[]){"x", "y"}};
    const tc_records_options options = {.like = &like};
    scratch_write("a.csv", "Y,extra,x\n2,0,1\n4,0,3\n6,0,5\n");
    assert_rows("a.csv", &options, TABLE, 6);
    scratch_write("b.csv", "x,z\n1,2\n3,4\n");
    assert_refused("b.csv", &options, "no column is named \"y\"");
    scratch_write("c.csv", "1,2,3\n4,5,6\n");
    assert_refused("c.csv", &options, "no names");
    scratch_write("d.csv", "x,y,x\n1,2,3\n4,5,6\n");
    assert_refused("d.csv", &options, "2 columns are named \"x\"");
    scratch_write("e.lrn", "% 3\n% 3\n% 9\t1\t1 \n% Key\tx \ty  \n1\t1\t2\n2\t3\t4\n3\t5\t6\n");
    assert_rows("e.lrn", &options, TABLE, 6);
}

Test(records, arcsinh_keeps_its_digits_at_every_size) {
    const float cells[] = {-3e30F, -20, -2e-4F, 1e-20F, 5e-5F, 0.3F, 7, 1e6F};
    write_npy("a.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (8, 1), }", cells,
              sizeof cells);
    ASSERT_OK(read_file("a.npy", &(tc_records_options){.cofactor = 1}, &(size_t){0}));
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cr_assert_float_eq(values[i] / asinh((double)cells[i]), 1, 1e-7, "%g", cells[i]);
}

#define TWO_MARKERS                                                                                \
    "/$BYTEORD/1,2,3,4/$DATATYPE/F/$MODE/L/$PAR/4/$TOT/2/$P1N/Time/$P1B/32/$P1S//$P2N/FSC-A/$P2B/" \
    "32/"                                                                                          \
    "$P3N/PE-A/$P3S/NK1//1/$P3B/32/$P4N/APC-A/$P4S/CD3/$P4B/32/"

/* The true signals are (100, 300) and (0, 200). */
static const float EVENTS[] = {1, 9, 175, 350, 2, 9, 50, 200};

Test(records, fcs_markers_are_compensated_and_transformed) {
    write_fcs("a.fcs", TWO_MARKERS "$SPILLOVER/2,PE-A,APC-A,1,0.5,0.25,1/", EVENTS, sizeof EVENTS);
    assert_rows("a.fcs", NULL, (float[]){asinhf(100.F / 150), asinhf(2), 0, asinhf(200.F / 150)},
                4);
    assert_rows("a.fcs",
                &(tc_records_options){.columns = (const char *[]){"NK1/1", "Time"},
                                      .column_count = 2,
                                      .cofactor = -1},
                (float[]){100, 1, 0, 2}, 4);
    assert_rows("a.fcs", &(tc_records_options){.cofactor = -1, .skips_compensation = true},
                (float[]){175, 350, 50, 200}, 4);

    write_fcs("b.fcs", TWO_MARKERS, EVENTS, sizeof EVENTS);
    const tc_features like = {
        .columns = 1,
        .names = (const char *[]){"CD3"},
        .spillover = {2, (const char *[]){"PE-A", "APC-A"}, (float[]){1, 0.5F, 0.25F, 1}}};
    assert_rows("b.fcs", &(tc_records_options){.like = &like}, (float[]){300, 200}, 2);
}

Test(records, fcs_integers_are_masked_and_amplified) {
    write_fcs("a.fcs",
              "|$BYTEORD|4,3,2,1|$DATATYPE|I|$PAR|2|$P1N|FL1|$P1B|16|$P1R|1024|$P1E|4,0|$P2N|FL2|$"
              "P2B|8|$P2R|256|$P2E|0,0|",
              (uint8_t[]){0xf2, 0, 200}, 3);
    assert_rows("a.fcs", &(tc_records_options){.cofactor = -1}, (float[]){100, 200}, 2);
}

Test(records, a_damaged_fcs_file_is_refused_or_read_in_bounds) {
    write_fcs("a.fcs", TWO_MARKERS "SPILL/2,PE-A,APC-A,1,1,1,1/", EVENTS, sizeof EVENTS);
    assert_refused("a.fcs", NULL, "no inverse");
    write_fcs("a.fcs", TWO_MARKERS "SPILL/2,PE-A,APC-A,1,0,0,1/", EVENTS, sizeof EVENTS);
    size_t size;
    AUTO_FREE char *sound = scratch_read("a.fcs", &size);
    for (size_t i = 8; i < size; i++) {
        write_joined("b.fcs", "", sound, i);
        assert_refused("b.fcs", NULL, "cut short");
        const char kept = sound[i];
        sound[i] = "9/,\0"[i % 4];
        write_joined("b.fcs", "", sound, size);
        sound[i] = kept;
        const tc_status status = read_file("b.fcs", NULL, &(size_t){0});
        cr_assert(status == TC_OK || status == TC_BAD_DATA, "%s", tc_error_message());
    }
}

/* Past the size that is read whole. Most line breaks are inside quotes, where no page may end. */
Test(records, a_large_table_is_read_by_pages) {
    enum {
        ROWS = 50000
    };
    FILE *file = fopen("a.csv", "w");
    cr_assert(file);
    fputs("x,note,y\n", file);
    for (int row = 0; row < ROWS; row++)
        fprintf(file, "%d,\"%*s\nb\",%d\n", row, row < 9000 ? 1100 : 1000, "a", -row);
    fflush(file);
    size_t count;
    ASSERT_OK(read_file("a.csv", NULL, &count));
    cr_assert(count == 2 * (size_t)ROWS && values[14] == ROWS - 1 && values[15] == 1 - ROWS);
    fputs("1,a,oops\n", file);
    fclose(file);
    assert_refused("a.csv", NULL, "row 50002, column \"y\"");
}

static tc_status read_with_labels(void *path) {
    return read_file(path, &(tc_records_options){.label_file = "labels.csv", .threads = 1},
                     &(size_t){0});
}

Test(records, every_allocation_may_fail_in_reading) {
    cr_assert(mkdir("folder", 0777) == 0);
    write_fcs("folder/a.fcs", TWO_MARKERS "SPILL/2,PE-A,APC-A,1,0,0,1/", EVENTS, sizeof EVENTS);
    write_npy("b.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }", TABLE, 24);
    scratch_write("c.lrn", "% 2\n% 2\n% 9 1\n% Key x\n1 1\n2 3\n");
    scratch_write("d.csv", "id,x\n1,2\n2,4\n");
    scratch_write("labels.csv", "label\nu\nv\n");
    char *const paths[] = {"folder", "b.npy", "c.lrn", "d.csv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        SWEEP(.work = read_with_labels, .context = paths[i]);
}

static tc_status read_pictures(void *context) {
    (void)context;
    tc_device *device;
    tc_records *records;
    TRY(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    const tc_status status = tc_records_open(
        (const char *[]){"p"}, 1, &(tc_records_options){.device = device, .threads = 1}, &records);
    const bool is_whole =
        status != TC_OK || (tc_records_describe(records)->rows.count == 2 &&
                            tc_records_describe(records)->labels.class_count == 2);
    tc_records_close(records);
    tc_device_close(device);
    return is_whole ? status : FAIL(TC_BAD_DATA, "a picture or a class was lost");
}

Test(records, every_allocation_may_fail_in_reading_pictures) {
    cr_assert(mkdir("p", 0777) == 0 && mkdir("p/a", 0777) == 0 && mkdir("p/b", 0777) == 0);
    scratch_write("p/a/1.pgm", "P5 2 2 255\naaaz");
    scratch_write("p/b/2.pgm", "P5 2 2 255\nzaaa");
    SWEEP(.work = read_pictures);
}

static tc_status write_and_read_back(void *som) {
    TRY(tc_som_write_weights(som, "m.wts"));
    TRY(tc_som_write_heights(som, "m.umx"));
    TRY(tc_som_write_matches(som, (int[]){1, -1, 2}, 3, "m.bm"));
    TRY(tc_plot_nodes(som, TABLE, "title", "m.svg"));
    return tc_som_read_weights(som, "m.wts");
}

Test(records, every_allocation_may_fail_in_map_files) {
    tc_som *som;
    ASSERT_OK(tc_som_create(&(tc_som_design){.lattice = {.width = 3, .height = 2}}, NULL,
                            &(tc_rows){.count = 3, .columns = 2, .values = TABLE}, &som));
    SWEEP(.work = write_and_read_back, .context = som);
    tc_som_destroy(som);
}
