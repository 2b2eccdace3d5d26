#include <math.h>
#include <stdio.h>

#include "core/memory.h"
#include "shell.h"
#include "tercet/io.h"

#define TINY " --size 16 --layers 'conv 4, relu, maxpool 2' --epochs 2 --device simd "

static void train_tiny_model(void) {
    scratch_enter();
    shell(0, "tercet draw xray set --count 24; tercet-xray train set -o model" TINY);
}

TestSuite(classifiers, .init = train_tiny_model, .fini = scratch_leave);

Test(classifiers, learn_synthetic_lesions) {
    const json_t *report = shell_json(
        "tercet draw skin train --count 120 >&2; tercet draw skin test --count 40 --seed 2 >&2;"
        "tercet-skin train train -o skin --size 24 --epochs 30 --rate 0.01 --batch 8 --plots plots "
        "--device "
        "simd --layers 'conv 8, batchnorm, relu, maxpool 2, conv 8, relu, globalpool' >&2;"
        "tercet-skin evaluate skin test --json --plots plots");
    cr_assert_eq(number_at(report, "count"), 40);
    cr_assert_gt(number_at(report, "auc"), 0.9);
    cr_assert_eq(number_at(report, "majority_baseline"), 0.5);
    cr_assert_eq(json_array_size(json_object_get(report, "confusion")), 2);
    ASSERT_CONTAINS(err, "device simd");
    shell(0, "grep -c '<polyline' plots/learning.svg plots/validation-roc.svg plots/roc.svg");
    ASSERT_CONTAINS(out, "learning.svg:2");
    ASSERT_CONTAINS(out, "/roc.svg:1");
}

Test(classifiers, stock_nets_train_with_every_choice) {
    shell(0, "tercet-xray train set -o m --epochs 1 --batch full --optimizer sgd --dropout 0.5 "
             "--activation tanh --sensitivity 0.9 --device simd; tercet inspect m");
    ASSERT_CONTAINS(out, "dense 128, tanh, dropout 0.5, dense 1");
    ASSERT_CONTAINS(out, "threshold");
    shell(0, "tercet-skin train set -o m --epochs 1 --size 32 --device simd");
    shell(0, "tercet-skin train set -o mlp --model mlp --size 16 --epochs 2 --device simd;"
             "tercet-skin train set -o m --init mlp --clip 1 --epochs 1; tercet inspect m");
    ASSERT_CONTAINS(out, "dense 256, hardtanh, dense 64, hardtanh, dense 1");
    shell(0, "tercet-skin train set -o m --init mlp --batch 8 --epochs 1 --device simd");
    ASSERT_CONTAINS(err, "in batches");
}

Test(classifiers, a_seed_gives_one_model_on_any_threads_from_folders_or_a_table) {
    shell(0, "tercet-xray train set -o three --threads 3" TINY "; cmp model three");
    shell(0, "for f in set/*/*; do echo \"${f##*/};$(basename ${f%/*})\"; done >labels.csv;"
             "tercet-xray train set -o table --labels labels.csv" TINY "; cmp model table");
    shell(1, "tercet-xray train set -o other --seed 2" TINY "; cmp model other");
    ASSERT_CONTAINS(out, "differ");
}

Test(classifiers, pictures_that_outgrow_the_device_give_the_same_model) {
    shell(0, "tercet draw xray more --count 300; for memory in 3M 1G; do tercet-xray train more -o "
             "$memory "
             "--memory $memory --layers 'maxpool 4, conv 4' --epochs 1 --batch 4 --device simd; "
             "done; cmp 3M 1G");
}

Test(classifiers, classes_match_by_name) {
    shell(0, "tercet-xray evaluate model set | grep -m1 ^hazy | cut -c1-45");
    AUTO_FREE char *with_both = memory_printf("%s", out);
    ASSERT_CONTAINS(err, "24 of 24 pictures are identical to training pictures");
    shell(0, "mv set/clear set/.clear; touch set/hazy/Thumbs.db set/hazy/._a.png;"
             "tercet-xray evaluate model set >report; grep -m1 ^hazy report | cut -c1-45");
    cr_assert_str_eq(out, with_both);
    shell(1, "mv set/.clear set/cloudy; tercet-xray evaluate model set");
    ASSERT_CONTAINS(err, "\"cloudy\" is not one of the model's classes: clear, hazy");
}

Test(classifiers, an_unreadable_picture_is_named_and_the_rest_are_done) {
    shell(0, "tercet-xray predict model set");
    AUTO_FREE char *sound = memory_printf("%s", out);
    shell(1, "head -c 500 set/hazy/synthetic-1.png >set/clear/cut.png;"
             "tercet-xray predict model absent.png set");
    cr_assert_str_eq(out, sound);
    ASSERT_CONTAINS(err, "cut.png");
    ASSERT_CONTAINS(err, "absent.png");
    shell(1, "tercet-xray evaluate model set --json");
    ASSERT_CONTAINS(out, "\"count\": 24");
    shell(1, "tercet-xray train set -o again" TINY);
    ASSERT_CONTAINS(err, "cut.png");
    shell(0, "cmp model again");
}

Test(classifiers, paths_on_standard_input_are_answered_as_they_come) {
    shell(0, "coproc tercet-xray predict model -; echo set/hazy/synthetic-1.png >&${COPROC[1]};"
             "timeout 30 head -n2 <&${COPROC[0]}");
    ASSERT_CONTAINS(out, "file,label,clear,hazy\nset/hazy/synthetic-1.png,");
    cr_assert_eq(json_array_size(shell_json("ls set/*/* | tercet-xray predict model - --json")),
                 24);
    shell(0, "echo $'\\xef\\xbb\\xbfset/hazy/synthetic-1.png\\r' | tercet-xray predict model -");
}

Test(classifiers, names_stay_text) {
    shell(0, "mv set/clear 'set/=1+1'; mv set/hazy 'set/<a,\"b\">'; cp set/=*/*-0.png @x.png;"
             "tercet-xray train set -o m --plots ." TINY ">&2; tercet-xray predict m @x.png;"
             "cat validation-roc.svg");
    ASSERT_CONTAINS(out, "file,label,\"<a,\"\"b\"\">\",'=1+1\n'@x.png,");
    shell(0, "tercet-xray train set -o m --plots . --positive '<a,\"b\">'" TINY "; cat *roc.svg");
    ASSERT_CONTAINS(out, "&#60;a,\"b\"&#62;, AUC");
    shell_json("cp @x.png $'caf\\xe9.png'; tercet-xray predict m caf*.png --json");
}

Test(classifiers, a_bad_model_is_refused_by_name) {
    shell(1, "head -c -9 model >short; tercet-xray predict short set");
    ASSERT_CONTAINS(err, "short: the model is truncated");
    shell(1, "sed s/hazy/lazy/ model >edited; tercet inspect edited");
    ASSERT_CONTAINS(err, "edited: the model is damaged or was altered");
    shell(1, "tercet-skin predict model set");
    ASSERT_CONTAINS(err, "model: the model is for tercet-xray");
}

Test(classifiers, a_private_model_stays_private_when_trained_again) {
    shell(0, "umask 022; chmod 600 model; tercet-xray train set -o model" TINY
             ">&2; stat -c %a model");
    cr_assert_str_eq(out, "600\n");
}

Test(classifiers, training_loses_nothing) {
    shell(1, "tercet-xray train set -o absent/model");
    cr_assert_null(strstr(err, "epoch"));
    shell(1, "tercet-xray train set -o set/hazy/../hazy/synthetic-1.png");
    ASSERT_CONTAINS(err, "is an input");
    shell(1, "cp model before; tercet-xray train set -o model --rate 1e30 --optimizer sgd "
             "--weight-decay 1" TINY);
    shell(0, "cmp model before");
    shell(0, "test ! -e model.checkpoint; cp model roc.svg; ! tercet-xray evaluate roc.svg set "
             "--plots . && cmp model roc.svg");
    shell(1, "tercet-xray train set -o m --size 1000 --memory 100M");
    cr_assert_null(strstr(err, "24 pictures"));
    shell(1, "tercet-xray train set -o m --classes Hazy");
    ASSERT_CONTAINS(err, "differ only in case");
    shell(1, "rm -r set/hazy; tercet-xray train set -o m");
    ASSERT_CONTAINS(err, "only one class");
    shell(1, "mkdir all; cp -r set all/train; cp -r set all/test; tercet-xray train all -o m");
    ASSERT_CONTAINS(err, "splits, not classes");
    shell(1, "mv all/train all/Training; mv all/test all/valid; tercet-xray train all -o m");
    ASSERT_CONTAINS(err, "give its folder Training");
}

#define LONG                                                                                       \
    "tercet-xray train set --size 6 --layers conv\\ 2 --epochs 1200 --threads 1 --batch 12 "

Test(classifiers, a_stopped_training_goes_on_to_the_same_model) {
    shell(1, STOPPED_EARLY(LONG "-o model"));
    ASSERT_CONTAINS(err, "which are in model.checkpoint; add --resume");
    shell(1, LONG "-o model --resume --seed 2");
    ASSERT_CONTAINS(err, "model.checkpoint: training cannot go on from it");
    shell(1, "tercet-xray predict model.checkpoint set");
    ASSERT_CONTAINS(err, "is a classifier checkpoint");
    shell(0, LONG "-o model --resume");
    cr_assert_null(strstr(err, "epoch 1/"));
    shell(0, LONG "-o whole --resume; cmp model whole; test ! -e model.checkpoint");
    ASSERT_CONTAINS(err, "starts afresh");
}

Test(classifiers, fine_tuning_starts_from_the_model) {
    shell(0, "tercet-xray train set --init model -o still --epochs 1 --rate 1e-12 >&2;"
             "diff <(tercet-xray predict model set) <(tercet-xray predict still set)");
    shell(0, "mv set/hazy set/opaque; tercet-xray train set --init model -o new --epochs 1 >&2;"
             "tercet-xray predict new set");
    ASSERT_CONTAINS(out, "file,label,clear,opaque\n");
    shell(2, "tercet-xray train set --init model -o m --size 32");
}

Test(classifiers, heat_maps_lie_over_their_pictures_and_overwrite_no_input) {
    const json_t *picture = shell_json(
        "mkdir a b; cp set/hazy/*-1.png a/x.png; cp a/x.png b/x.png; cp a/x.png a/x.heat.png;"
        "tercet-xray predict model b a --heat-maps a >&2; cmp a/x.png a/x.heat.png;"
        "cmp a/x.2.heat.png a/x.3.heat.png; tercet inspect a/x.2.heat.png --json");
    cr_assert_eq(number_at(picture, "width"), 96);
    cr_assert_eq(number_at(picture, "channels"), 3);
}

static void save_film(const char *path, tc_pixel pixel, int white) {
    enum {
        WIDTH = 51,
        HEIGHT = 37
    };
    uint8_t narrow[WIDTH * HEIGHT];
    uint16_t wide[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        wide[i] = (uint16_t)((i % WIDTH * (i / WIDTH) / 8 * white + 127) / 255);
        narrow[i] = (uint8_t)wide[i];
    }
    ASSERT_OK(tc_picture_write(path, &(tc_canvas){.pixel = pixel, .width = WIDTH, .height = HEIGHT},
                               pixel == TC_PIXEL_GREY8 ? (void *)narrow : (void *)wide));
}

Test(classifiers, a_film_gets_one_prediction_at_any_depth) {
    save_film("8.png", TC_PIXEL_GREY8, 255);
    save_film("12.png", TC_PIXEL_GREY16, 4095);
    save_film("16.png", TC_PIXEL_GREY16, 65535);
    const json_t *rows = shell_json("tercet-xray predict model 8.png 12.png 16.png --json");
    double hazy[3];
    for (size_t i = 0; i < 3; i++) {
        hazy[i] = number_at(json_object_get(json_array_get(rows, i), "probabilities"), "hazy");
        cr_assert_float_eq(hazy[i], hazy[0], 1e-3);
    }
    cr_assert_null(strstr(err, "warning"));
    save_film("dark.png", TC_PIXEL_GREY8, 1);
    shell(0, "tercet-xray predict model dark.png");
    ASSERT_CONTAINS(err, "dark.png: warning");
}

/* One slice, as a PNG windowed at level 100 and width 510, and in Hounsfield units. */
static void save_slice(void) {
    enum {
        SIDE = 20
    };
    uint8_t grey[SIDE * SIDE];
    int16_t units[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int level = i % SIDE * (i / SIDE) - 20;
        grey[i] = (uint8_t)fmin(fmax(level, 0), 255);
        units[i] = (int16_t)(2 * level - 155);
    }
    ASSERT_OK(tc_picture_write("slice.png", &(tc_canvas){.width = SIDE, .height = SIDE}, grey));
    FILE *file = fopen("slice.npy", "wb");
    cr_assert(file);
    fprintf(file, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0,
            "{'descr': '<i2', 'fortran_order': False, 'shape': (20, 20), }");
    fwrite(units, sizeof units, 1, file);
    cr_assert_eq(fclose(file), 0);
}

Test(classifiers, a_pixel_that_is_not_a_number_gets_an_error_and_no_label) {
    FILE *file = fopen("nan.npy", "wb");
    cr_assert(file);
    fprintf(file, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0,
            "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }");
    fwrite((float[]){0, 1, 0.5F, NAN}, sizeof(float), 4, file);
    cr_assert_eq(fclose(file), 0);
    shell(1, "tercet-xray predict model nan.npy set >rows");
    ASSERT_CONTAINS(err, "nan.npy: ");
    ASSERT_CONTAINS(err, "finite");
    shell(0, "! grep nan.npy rows && wc -l <rows");
    cr_assert_str_eq(out, "25\n");
}

Test(classifiers, ct_is_windowed_as_the_model_was_trained) {
    save_slice();
    shell(0, "tercet-xray train set -o ct --window 100,510" TINY ">&2;"
             "tercet-xray predict ct slice.png slice.npy | cut -d, -f3 | uniq | wc -l;"
             "tercet-xray predict model slice.png slice.npy | cut -d, -f3 | uniq | wc -l");
    cr_assert_str_eq(out, "2\n3\n");
}
