#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"
#include "masks/reader.h"
#include "shell.h"
#include "support/sweep.h"
#include "tercet/io.h"
#include "tercet/masks.h"

#define TRAIN                                                                                      \
    "tercet-segment train --preset fast --levels 2 --groups 2 --units 2 --batch 32 --epochs 1 "    \
    "--samples 4096 --device simd "

/* A command that prints the 128 bytes which start a NumPy file. */
#define NPY_HEADER(type, shape)                                                                    \
    "printf '\\223NUMPY\\1\\0v\\0%-117s\\n' \"{'descr': '" type                                    \
    "', 'fortran_order': False, 'shape': (" shape "), }\" "

enum {
    WIDTH = 48,
    HEIGHT = 30,
    PIXELS = WIDTH * HEIGHT,
    MOST_FRAMES = 3
};

static const uint8_t PALETTE[] = {0, 0, 0, 255, 0, 0, 0, 0, 255, 9, 9, 99};

/* Three upright bands. `shades` has each band's value in each frame; RGB takes them as 0xRRGGBB. */
static void draw(const char *path, tc_pixel pixel, int frames, const int *shades) {
    uint8_t pixels[MOST_FRAMES * PIXELS * 3];
    uint8_t *next = pixels;
    for (int i = 0; i < frames * PIXELS; i++)
        for (int c = pixel == TC_PIXEL_RGB8 ? 2 : 0; c >= 0; c--)
            *next++ = (uint8_t)(shades[i / PIXELS * 3 + i % WIDTH * 3 / WIDTH] >> 8 * c);
    ASSERT_OK(tc_picture_write(
        path, &(tc_canvas){pixel, PALETTE, 4, .width = WIDTH, .height = HEIGHT, .frames = frames},
        pixels));
}

#define DRAW(path, pixel, ...)                                                                     \
    draw(path, TC_PIXEL_##pixel, COUNT_OF(((int[]){__VA_ARGS__})) / 3, (int[]){__VA_ARGS__})

static void set_up(void) {
    scratch_enter();
    shell(0, "mkdir images labels");
    DRAW("images/a.png", GREY8, 40, 200, 120);
    DRAW("images/b.png", GREY8, 200, 120, 40);
}

TestSuite(segment, .init = set_up, .fini = scratch_leave);

/* The first channel in the middle of a band. */
static float value_at(const char *path, int frame, int band) {
    tc_picture *picture;
    float row[WIDTH * 3];
    ASSERT_OK(tc_picture_open(path, &(tc_picture_options){.labels = true}, &picture));
    ASSERT_OK(tc_picture_read(picture, frame, HEIGHT / 2, 1, row));
    const float value = row[(2 * band + 1) * WIDTH / 6 * tc_picture_describe(picture)->channels];
    tc_picture_close(picture);
    return value;
}

Test(segment, finds_membranes_better_than_a_constant) {
    const json_t *report = shell_json(
        "tercet draw cells t --count 3 >&2; tercet draw cells v --count 2 --seed 2 >&2;" TRAIN
        "t/images t/labels -o m >&2; tercet-segment evaluate m v/images v/labels --json");
    cr_assert_eq(number_at(report, "count"), 2);
    cr_assert_gt(number_at(report, "f_score"), 0.7);
    cr_assert_gt(number_at(report, "g_mean"), 0.8);
    cr_assert_gt(number_at(report, "pixel_accuracy"),
                 number_at(json_object_get(report, "constant"), "pixel_accuracy"));
    cr_assert_lt(number_at(report, "rand_error"),
                 number_at(json_object_get(report, "constant"), "rand_error"));
    shell(0, TRAIN "t/images t/labels -o three --threads 3; cmp m three");
}

Test(segment, masks_of_any_form_give_one_model_and_come_back_in_it) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
    DRAW("labels/b.png", GREY8, 255, 0, 0);
    shell(0, TRAIN "images labels -o m; tercet-segment predict m images -o plain");
    ASSERT_CONTAINS(err, "value 255 (foreground): 960 pixels");
    cr_assert_eq(value_at("plain/a.mask.png", 0, 1), 255);
    cr_assert_gt(value_at("plain/a.probability.png", 0, 1), 200);
    cr_assert_eq(value_at("plain/a.overlay.png", 0, 0), 40);
    shell(0, "rm labels/b.png");
    DRAW("labels/B_mask.tif", GREY8, 1, 0, 0);
    shell(0, TRAIN "images labels -o mixed; cmp m mixed; rm labels/*");

    DRAW("labels/a.png", RGB8, 0, 0xc81020, 0);
    DRAW("labels/b.png", RGB8, 0xc81020, 0, 0);
    shell(0,
          TRAIN "images labels -o m --foreground '#c81020'; tercet-segment predict m images -o red;"
                "cmp red/b.probability.png plain/b.probability.png");
    cr_assert_eq(value_at("red/a.mask.png", 0, 1), 0xc8);
    shell(0, TRAIN "images plain -o m --foreground 0; tercet-segment predict m images -o dark");
    cr_assert_eq(value_at("dark/a.mask.png", 0, 0), 0);
    cr_assert_gt(value_at("dark/a.probability.png", 0, 0), 200);
}

Test(segment, several_classes_from_partly_labelled_slices_of_a_stack) {
    DRAW("stack.tif", GREY8, 40, 200, 120, 120, 40, 200, 200, 120, 40);
    DRAW("painted.tif", PALETTE8, 1, 3, 0, 0, 0, 0, 3, 2, 1);
    shell(0, TRAIN "stack.tif painted.tif -o m --ignore 0; tercet-segment predict m stack.tif -o "
                   "out --16-bit");
    ASSERT_CONTAINS(err, "1 of 3 slices");
    cr_assert_eq(value_at("out/stack.mask.tif", 1, 1), 1);
    cr_assert_eq(value_at("out/stack.mask.tif", 2, 1), 2);
    cr_assert_gt(value_at("out/stack.probability.3.tif", 0, 1), 50000);
    const json_t *report = shell_json("tercet-segment evaluate m stack.tif painted.tif --json");
    cr_assert_eq(number_at(report, "pixels"), 5. / 3 * PIXELS);
    cr_assert_gt(number_at(report, "f_score"), 0.9);
}

Test(segment, mistakes_are_named_before_training) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
    shell(1, TRAIN "images labels -o m --foreground 7");
    ASSERT_CONTAINS(err, "no mask has the value 7; they have 0, 255");
    shell(1, TRAIN "images labels -o m --ignore 0");
    ASSERT_CONTAINS(err, "needs two classes");
    shell(1, TRAIN "images labels -o absent/m");
    cr_assert_null(strstr(err, "classifier"));
    shell(1, TRAIN "images labels -o labels/a.png");
    ASSERT_CONTAINS(err, "is an input");
    shell(2, TRAIN "images labels -o m --stages 0");
    shell(1, "tercet draw cells c --count 2; cp c/labels/synthetic-0.png labels/b.png;" TRAIN
             "images labels -o m");
    ASSERT_CONTAINS(err, "images/b.png is 48 x 30 pixels, but its mask labels/b.png is 128 x 128");
    shell(1, "mv labels/b.png labels/c.png;" TRAIN "images labels -o m");
    ASSERT_CONTAINS(err, "labels/c.png: no picture");
}

Test(segment, every_input_has_a_result_or_a_named_error) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
    shell(0, TRAIN "images labels -o m; head -c 70 images/a.png >images/cut.png; cp images/a.png "
                   "images/b.mask.png");
    shell(1, "tercet-segment predict m images labels/a.png absent.png -o images");
    ASSERT_CONTAINS(err, "cut.png");
    ASSERT_CONTAINS(err, "absent.png");
    ASSERT_CONTAINS(err, "b.mask.png: is an input");
    ASSERT_CONTAINS(err, "labels/a.png: its results would have the names of those of images/a.png");
    shell(0, "cmp images/a.png images/b.mask.png; test -f images/a.mask.png; ! ls images | grep -E "
             "'^cut.*(mask|over)|png.'");
    shell(1, "head -c 900 m >cut; tercet-segment evaluate cut images labels");
    ASSERT_CONTAINS(err, "cut: ");
}

Test(segment, sizes_models_and_folders_that_cannot_serve_are_refused_by_name) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
    shell(0, TRAIN "images labels -o m --place use; tercet inspect m | grep 'sees_place *true'");
    shell(1,
          NPY_HEADER("|u1", "60000, 60000") ">vast.npy; tercet-segment predict m vast.npy -o out");
    ASSERT_CONTAINS(err, "vast.npy: ");
    shell(1, "printf '1,2\\n3,5\\n4,1\\n' >rows.csv; tercet-som train rows.csv -o map --size 2x2 "
             "--device simd;"
             "tercet-segment predict map images -o out");
    ASSERT_CONTAINS(err, "map: the model is a som");
    shell(1, "tercet-segment predict m images -o images/a.png");
    ASSERT_CONTAINS(err, "images/a.png: cannot be written");
    cr_assert_null(strstr(err, "device"));
    shell(0, "test -z \"$(ls -A out)\"");
}

/* The pipe holds one message at a time, so the run cannot get far ahead of its reader. */
static void interrupt_after_a_classifier(char *command) {
    int ends[2];
    cr_assert_eq(pipe2(ends, O_DIRECT | O_CLOEXEC), 0);
    cr_assert_gt(fcntl(ends[1], F_SETPIPE_SZ, 1), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    cr_assert_eq(
        posix_spawnp(&child, "sh", &actions, NULL, (char *[]){"sh", "-c", command, NULL}, environ),
        0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char message[PIPE_BUF];
    for (ssize_t length; (length = read(ends[0], message, sizeof message)) > 0;)
        if (memmem(message, length, "classifier 1/", strlen("classifier 1/")))
            kill(child, SIGINT);
    close(ends[0]);
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == 1);
}

Test(segment, ctrl_c_saves_and_resuming_ends_with_the_same_bytes) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
#define LONGER TRAIN "--stages 3 --threads 1 images labels "
    interrupt_after_a_classifier((char[]){"exec '" PROGRAMS "'/" LONGER "-o m"});
    shell(1, "test ! -e m; tercet-segment predict m.checkpoint images -o out");
    ASSERT_CONTAINS(err, "m.checkpoint: the model's training stopped");
    shell(1, LONGER "-o m --resume --seed 2");
    ASSERT_CONTAINS(err, "other settings");
    shell(0, LONGER "-o m --resume; test ! -e m.checkpoint;" LONGER "-o unbroken; cmp m unbroken");
    ASSERT_CONTAINS(err, "resuming after");
}

Test(segment, small_floats_can_keep_their_brightness) {
    float pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        pixels[i] = i % WIDTH * 3 / WIDTH == 1 ? 3e-6F : 1e-6F;
    shell(0, NPY_HEADER("<f4", "30, 48") ">head");
    ASSERT_OK(file_replace("body", pixels, sizeof pixels));
    DRAW("a.png", GREY8, 0, 255, 0);
    const json_t *report =
        shell_json("cat head body >a.npy;" TRAIN "a.npy a.png -o m --brightness keep >&2;"
                   "tercet-segment evaluate m a.npy a.png --json");
    cr_assert_gt(number_at(report, "f_score"), 0.95);
}

typedef struct Work {
    tc_segmenter *segmenter;
    tc_device *device;
    tc_segment_runner *runner;
    tc_scorer *scorer;
} Work;

static void load_model(Work *work) {
    DRAW("labels/a.png", GREY8, 0, 255, 0);
    DRAW("labels/b.png", PALETTE8, 1, 0, 0);
    shell(0, TRAIN "images labels -o m");
    ASSERT_OK(tc_segmenter_load("m", &work->segmenter));
}

static void open_runner(void *context) {
    Work *work = context;
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1, .memory = 2 << 20},
                             &work->device));
    ASSERT_OK(tc_segment_runner_create(work->device, work->segmenter, &work->runner));
}

static void close_runner(void *context) {
    Work *work = context;
    tc_scorer_destroy(work->scorer);
    work->scorer = NULL;
    tc_segment_runner_destroy(work->runner);
    tc_device_close(work->device);
}

/* The file is a hole, but for its header and its last slice. */
Test(segment, the_last_slice_of_more_than_2_to_the_32_voxels_is_right) {
    Work work = {0};
    load_model(&work);
    shell(0,
          NPY_HEADER("|u1", "65537, 256, 256") ">huge.npy; truncate -s $((128 + 2 ** 32)) huge.npy;"
                                               "for shade in 50 310; do head -c 32768 /dev/zero | "
                                               "tr '\\0' \\\\$shade; done >>huge.npy");
    open_runner(&work);
    PictureReader reader = {0};
    ASSERT_OK(picture_reader_open(&reader, "huge.npy", (tc_listener){0}));
    OpenFrame last = {&reader, &tc_segmenter_describe(work.segmenter)->recipe, 65536};
    const tc_image image = open_frame_image(&last);
    static uint8_t found[256][256];
    ASSERT_OK(tc_segment_whole(work.runner, &image, *found, NULL));
    cr_assert(found[64][128] == 0 && found[192][128] == 1);
    picture_reader_close(&reader);
    close_runner(&work);
    tc_segmenter_destroy(work.segmenter);
}

static tc_status use_files(void *context) {
    Work *work = context;
    tc_pairs *pairs;
    tc_mask_set *set;
    TRY(tc_pairs_find("images", "labels", (tc_listener){0}, &pairs));
    const tc_status status = tc_mask_set_open(pairs, &(tc_mask_options){0}, &set);
    tc_mask_set_destroy(set);
    tc_pairs_destroy(pairs);
    TRY(status);
    TRY(tc_scorer_create(&tc_segmenter_describe(work->segmenter)->legend, &work->scorer));
    TRY(tc_score_pair(work->runner, "images/a.png", "labels/a.png", &(tc_mask_options){0},
                      work->scorer));
    return tc_segment_file(work->runner, "images/a.png",
                           &(tc_segment_outputs){.stem = "a", .kinds = 7});
}

Test(segment, failed_allocations_over_files_are_reported_and_leak_nothing) {
    Work work = {0};
    load_model(&work);
    SWEEP(.work = use_files, .context = &work, .before = open_runner, .after = close_runner);
    tc_segmenter_destroy(work.segmenter);
}
