/* Absent plugins, lack of memory, and outputs that are whole or absent. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/status.h"
#include "make.h"

TestSuite(failures, .init = scratch_enter, .fini = scratch_leave);

Test(failures, what_is_no_picture_is_named) {
    scratch_write("empty.png", "");
    scratch_write("words.png", "not a picture");
    cr_assert_eq(mkfifo("pipe.png", 0600), 0);
    ASSERT_FAILS(read_through("empty.png"), TC_BAD_DATA, "empty.png: the file is empty");
    ASSERT_FAILS(read_through("words.png"), TC_BAD_DATA, "words.png: not a PNG");
    ASSERT_FAILS(read_through("pipe.png"), TC_FILE_FAILED, "pipe.png: not a regular file");
    ASSERT_FAILS(read_through("absent.png"), TC_FILE_FAILED, "absent.png: ");
}

Test(failures, an_absent_plugin_says_what_to_install) {
    setenv("TERCET_PLUGINS", ".", 1);
    Bytes dicom = {.size = 128};
    put_text(&dicom, "DICM");
    save("slice", &dicom);
    ASSERT_FAILS(read_through("slice"), TC_UNAVAILABLE, "libgdcm-dev");
    ASSERT_FAILS(tc_picture_write("mask.nii", &(tc_canvas){.width = 1, .height = 1}, "x"),
                 TC_UNAVAILABLE, "libnifti2-dev");
}

Test(failures, rows_outside_the_picture_are_refused) {
    make_png("film.png");
    tc_picture *picture = open_picture("film.png");
    float values[PIXELS];
    ASSERT_FAILS(tc_picture_read(picture, 0, 1, HEIGHT, values), TC_INVALID, "do not lie");
    ASSERT_FAILS(tc_picture_read(picture, 1, 0, 1, values), TC_INVALID, "no frame 1");
    tc_picture_close(picture);
}

Test(failures, an_unfinished_picture_leaves_the_old_file_and_nothing_else) {
    make_png("old.png");
    tc_writer *writer;
    ASSERT_OK(tc_writer_create("old.png", &(tc_canvas){.width = 2, .height = 2}, &writer));
    ASSERT_OK(tc_writer_append(writer, "ab", 1));
    ASSERT_FAILS(tc_writer_finish(writer), TC_INVALID, "1 of its 2 rows");
    tc_writer_destroy(writer);
    assert_shades("old.png", 1, 1, 0, 0);

    DIR *folder = opendir(".");
    cr_assert(folder);
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    cr_assert_eq(entries, 3);
}

Test(failures, a_mask_never_replaces_its_picture) {
    make_png("film.png");
    tc_picture *picture = open_picture("film.png");
    const uint8_t mask[PIXELS] = {0};
    ASSERT_FAILS(tc_picture_write("./film.png", &(tc_canvas){.over = picture}, mask),
                 TC_FILE_FAILED, "is an input");
    tc_picture_close(picture);
}

static tc_status fit_small(const char *path) {
    float values[4];
    return tc_picture_load(path, &(tc_fit){2, 2, .channels = 1}, values, NULL);
}

static tc_status write_deep(const char *path) {
    return tc_picture_write(path, &(tc_canvas){TC_PIXEL_GREY16, .width = 1, .height = 1},
                            &(uint16_t){1000});
}

static tc_status list_classes(const char *path) {
    tc_files *files;
    const tc_status status = tc_files_list_classes(path, (tc_listener){0}, &files);
    tc_files_destroy(files);
    return status;
}

Test(failures, every_allocation_may_fail) {
    const uint8_t pixels[PIXELS] = {0};
    make_jpeg("turned.jpg", pixels, WIDTH, HEIGHT, 6);
    mkdir("stack", 0700);
    make_png("stack/1.png");
    make_png("stack/2.png");
    assert_survives_faults(write_deep, "deep.png");
    assert_survives_faults(fit_small, "deep.png");
    assert_survives_faults(fit_small, "turned.jpg");
    assert_survives_faults(read_through, "stack");
    assert_survives_faults(list_classes, ".");
}

static tc_status read_table(const char *path) {
    tc_table *table;
    TRY(tc_table_read(path, &(tc_table_options){.threads = 1}, &table));
    float values[4];
    const tc_status status =
        tc_table_numbers(table, (size_t[]){1, 2}, 2, TC_MISSING_AS_NAN, values);
    tc_table_destroy(table);
    return status;
}

Test(failures, every_allocation_may_fail_in_a_table) {
    scratch_write("plain.csv", "caf\xc3\xa9,x,y\na,1,2\nb,3,NA\n");
    scratch_write("quoted.csv", "A title\n\nname;x;y\n\"a;\"\"\";1,5;2\n\"b\nc\";3,25;4\n");
    assert_survives_faults(read_table, "plain.csv");
    assert_survives_faults(read_table, "quoted.csv");
}
