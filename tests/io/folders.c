#include <sys/stat.h>
#include <unistd.h>

#include "make.h"

TestSuite(folders, .init = scratch_enter, .fini = scratch_leave);

static void assert_paths(const tc_files *files, const char *const *paths) {
    size_t count = 0;
    for (; paths[count] && count < files->count; count++)
        cr_assert_str_eq(files->paths[count], paths[count]);
    cr_assert(!paths[count] && count == files->count);
}

Test(folders, list_pictures_in_natural_order_without_litter) {
    static const char *const made[] = {"f/z010.png", "f/z9.PNG",    "f/z11",     "f/é 1.png",
                                       "f/._z9.PNG", "f/Thumbs.db", "f/in/a.png"};
    mkdir("f", 0700);
    mkdir("f/in", 0700);
    cr_assert_eq(symlink("..", "f/in/up"), 0);
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        make_png(made[i]);
    scratch_write("f/notes.txt", "words");
    scratch_write("f/broken.jpg", "is listed, so that its reader can complain");

    tc_files *files;
    ASSERT_OK(tc_files_list("f/", true, listener(), &files));
    assert_paths(files, (const char *[]){"f/broken.jpg", "f/in/a.png", "f/z9.PNG", "f/z010.png",
                                         "f/z11", "f/é 1.png", NULL});
    cr_assert_str_eq(heard, "left out f/notes.txt");
    tc_files_destroy(files);
    ASSERT_OK(tc_files_list("f", false, listener(), &files));
    cr_assert_eq(files->count, 5);
    tc_files_destroy(files);
}

Test(folders, a_closed_folder_does_not_hide_the_others) {
    umask(0);
    cr_assert_eq(chmod(".", 0755), 0);
    mkdir("closed", 0);
    mkdir("lost+found", 0);
    make_png("open.png");
    const uid_t user = geteuid();
    cr_assert_eq(seteuid(user ? user : 65534), 0); /* nothing is closed to root */
    tc_files *files;
    ASSERT_OK(tc_files_list(".", true, listener(), &files));
    assert_paths(files, (const char *[]){"./closed", "./open.png", NULL});
    ASSERT_FAILS(read_through("closed"), TC_FILE_FAILED, "closed: Permission denied");
    tc_files_destroy(files);
    cr_assert(seteuid(user) == 0 && rmdir("closed") == 0 && rmdir("lost+found") == 0);
}

Test(folders, each_folder_with_pictures_is_a_class) {
    static const char *const folders[] = {"d", "d/10", "d/9", "d/9/patient", "d/empty", "d/.git"};
    tc_files *files;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        mkdir(folders[i], 0700);
    ASSERT_FAILS(tc_files_list_classes("d", listener(), &files), TC_BAD_DATA, "for each class");
    make_png("d/10/a.png");
    make_png("d/9/patient/b.png");
    make_png("d/.git/c.png");
    ASSERT_OK(tc_files_list_classes("d", listener(), &files));
    assert_paths(files, (const char *[]){"d/9/patient/b.png", "d/10/a.png", NULL});
    cr_assert(files->class_count == 2 && files->classes[0] == 0 && files->classes[1] == 1);
    cr_assert_str_eq(files->class_names[1], "10");
    ASSERT_CONTAINS(heard, "d/empty");
    tc_files_destroy(files);
}

Test(folders, slices_of_one_size_are_a_stack) {
    static const char *const names[] = {"s/z8.png", "s/z9.png", "s/z10.png"};
    uint8_t pixels[3 * PIXELS];
    fill_shades(pixels, 3);
    mkdir("s", 0700);
    ASSERT_FAILS(read_through("s"), TC_BAD_DATA, "no pictures");
    for (int i = 0; i < 3; i++)
        ASSERT_OK(tc_picture_write(names[i], &(tc_canvas){.width = WIDTH, .height = HEIGHT},
                                   pixels + i * PIXELS));
    assert_shades("s", 3, 1, 0, 0);
    float value;
    ASSERT_FAILS(tc_picture_load("s", &(tc_fit){1, 1, .channels = 1}, &value, NULL), TC_BAD_DATA,
                 "a stack of 3 frames");
    ASSERT_OK(tc_picture_write("s/z11.png", &(tc_canvas){.width = 2, .height = 2}, pixels));
    ASSERT_FAILS(read_through("s"), TC_BAD_DATA, "s/z11.png is 2 x 2");
}
