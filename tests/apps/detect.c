#include "shell.h"

static void set_up(void) {
    scratch_enter();
    shell(0, "tercet draw patches train --count 60");
}

TestSuite(detect, .init = set_up, .fini = scratch_leave);

#define TRAIN                                                                                      \
    "tercet-detect train train --sets 6 --population 12 --copies 2 --device simd --threads 1 "

Test(detect, trains_predicts_scans_and_shows_its_detectors) {
    shell(0, TRAIN "-o model --generations 10 --group 'synthetic-(.)'; tercet draw patches test "
                   "--count 40 --seed 2");
    cr_assert_gt(number_at(shell_json("tercet-detect evaluate model test --json"), "accuracy"),
                 0.9);
    shell(0, "cp test/kidney/synthetic-1.png =a.png; echo =a.png | tercet-detect predict model -");
    ASSERT_CONTAINS(out, "file,label,kidney,other\n'=a.png,kidney,0.");
    shell(0, "tercet inspect model");
    ASSERT_CONTAINS(out, "set 3, on levelled patches: fitness 0.");
    ASSERT_CONTAINS(out, "detector 8 fires when the sum is above");

    /* The model sees patches at half their size, but the regions are in the slice's own pixels. */
    shell(0, "tercet draw slices slices --count 2 >.log; cp slices/with/synthetic-1.png =b.png;"
             "tercet-detect scan model =b.png -o found --threshold 0.8 >/dev/null;"
             "awk -F, 'NR > 1 { printf \"%s %.0f\\n\", $1, ($3 - 19) / 70.4 }' found/regions.csv | "
             "sort");
    cr_assert_str_eq(out, "'=b.png 1\n'=b.png 3\n");
    cr_assert_eq(number_at(shell_json("tercet inspect found/=b.heat.png --json"), "width"), 320);
}

Test(detect, scans_what_it_can_and_overwrites_no_input) {
    shell(0, TRAIN
          "-o model --generations 1; tercet draw slices s --count 2; mkdir in;"
          "cp s/with/*.png in/a.png; cp in/a.png in/a.heat.png; head -c 99 in/a.png >in/cut.png");
    shell(1, "tercet-detect scan model in -o in");
    ASSERT_CONTAINS(err, "in/cut.png");
    shell(0, "cmp in/a.png in/a.heat.png; ls in/a.2.overlay.png in/regions.csv");
}

Test(detect, refuses_before_it_trains) {
    shell(1, TRAIN "-o absent/model");
    ASSERT_CONTAINS(err, "cannot be written");
    shell(1, TRAIN "-o train/other/synthetic-0.png");
    ASSERT_CONTAINS(err, "is an input");
    shell(2, TRAIN "-o model --detectors 65");
    shell(1, "rm -r train/other;" TRAIN "-o model");
    ASSERT_CONTAINS(err, "only one class");
}

/* Writes 64 x 64 signed samples, from -1024 up, which do not say that they are CT. */
#define WRITE_SLICE                                                                                \
    "{ printf '\\x93NUMPY\\x01\\x00\\x76\\x00%-117s\\n\\x00\\xfc' "                                \
    "\"{'descr': '<i2', 'fortran_order': False, 'shape': (64, 64), }\"; head -c 8190 /dev/zero; }"

Test(detect, takes_hounsfield_values_only_through_a_window) {
    shell(1, TRAIN "-o model --generations 1;" WRITE_SLICE
                   ">ct.npy; tercet-detect scan model ct.npy -o found");
    ASSERT_CONTAINS(err, "ct.npy: it is CT, but the model has no CT window");
    shell(0, "cp ct.npy train/kidney/a.npy;" TRAIN
             "-o model --generations 1; tercet-detect scan model ct.npy -o found");
    shell(1, "tercet-detect scan model ct.npy -o found --truth absent");
    ASSERT_CONTAINS(err, "needs a folder of masks");
}

Test(detect, takes_its_scale_from_the_usual_patch) {
    shell(1, "tercet draw slices s --count 2; cp s/with/*.png train/kidney/a.png;" TRAIN
             "-o model --generations 1");
    ASSERT_CONTAINS(err, "will look at squares of 64 pixels");
    ASSERT_CONTAINS(err, "a.png: is 320x");
    ASSERT_CONTAINS(err, "trained on the others, and saved");
}

Test(detect, labels_only_pictures_of_about_a_patch_s_size) {
    shell(0, TRAIN
          "-o model --generations 1; for size in 31x64 32x128 64x129; do { printf 'P5 %s 255\\n' "
          "\"${size/x/ }\"; head -c $((${size/x/*})) /dev/zero; } >train/other/$size.pgm; done");
    shell(1, "tercet draw slices s --count 2 >log; cp s/with/*.png train/kidney/slice.png; "
             "tercet-detect predict model train >rows");
    ASSERT_CONTAINS(err, "31x64.pgm: is 31x64, but the model's patches are about 64x64");
    ASSERT_CONTAINS(err, "64x129.pgm: is 64x129");
    ASSERT_CONTAINS(err, "slice.png: is 320x");
    ASSERT_CONTAINS(err, "use `scan`");
    shell(0, "grep -v synthetic rows | cut -d, -f1; wc -l <rows");
    cr_assert_str_eq(out, "file\ntrain/other/32x128.pgm\n62\n");
    shell(1, "tercet-detect evaluate model train --json");
    ASSERT_CONTAINS(err, "slice.png: is 320x");
    ASSERT_CONTAINS(out, "\"count\": 61");
}

Test(detect, saves_when_interrupted_and_resumes_to_the_same_model) {
    shell(1, TRAIN "-o model --size 16 --sets 2 --generations 1000000 2>log & until grep -qs "
                   "generation log; do kill -0 $! || exit 3; sleep 0.01; done; kill $!; wait $!");
    shell(0, "tercet-detect evaluate model.checkpoint train");
    ASSERT_CONTAINS(err, "model.checkpoint is an unfinished run, in which 1 of 2 sets can vote");
    shell(1, TRAIN "-o model --size 16 --sets 2 --generations 1 --resume");
    ASSERT_CONTAINS(err, "has already gone past 1 generations");
    shell(0, "n=$(($(sed -n 's/.*stopped after \\([0-9]*\\) gen.*/\\1/p' log) + 3));" TRAIN
             "-o model --size 16 --sets 2 --generations $n --resume;" TRAIN
             "-o unbroken --size 16 --sets 2 --generations $n; cmp model unbroken; test ! -e "
             "model.checkpoint");
    ASSERT_CONTAINS(err, "going on after");
}
