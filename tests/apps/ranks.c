/* Real ranks, under the mpirun that the plugin was built for. */
#include <math.h>
#include <stdlib.h>

#include "shell.h"
#include "tercet/classifier.h"

/* Open MPI is kept to shared memory and the loopback interface. MPI libraries keep memory to the
 * end. */
static void set_up(void) {
    scratch_enter();
    static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                              {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                              {"OMPI_MCA_mpi_yield_when_idle", "1"},
                                              {"OMPI_MCA_pml", "ob1"},
                                              {"OMPI_MCA_btl", "self,vader"},
                                              {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                              {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                                              {"OMPI_MCA_orte_tmpdir_base", "."},
                                              {"HYDRA_IFACE", "lo"},
                                              {"UCX_TLS", "self,sm"},
                                              {"LSAN_OPTIONS", "detect_leaks=0"}};
    char folder[4096];
    cr_assert(realpath(".", folder));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], strcmp(settings[i][1], ".") ? settings[i][1] : folder, 1);
}

TestSuite(ranks, .init = set_up, .fini = scratch_leave);

#define MPIRUN "timeout 60 " MPIEXEC " --bind-to none "
#define EVOLVE                                                                                     \
    "tercet-detect train train --size 16 --population 13 --copies 1 --sets 2 --generations 6 "     \
    "--device "                                                                                    \
    "simd "

Test(ranks, evolve_the_same_model_however_many) {
    shell(0, "tercet draw patches train --count 60;" EVOLVE "-o 1;" MPIRUN "-n 2 " EVOLVE
             "-o 2; cmp 1 2");
    cr_assert_eq(number_at(shell_json(MPIRUN "-n 3 " EVOLVE "-o 3 --json; cmp 1 3"), "count"), 60);
}

Test(ranks, may_use_different_devices) {
    shell(0, "tercet draw patches train --count 60");
    const json_t *result = shell_json(MPIRUN "-n 1 " EVOLVE "-o model --json : -n 1 " EVOLVE
                                             "-o unwritten --device simd:portable");
    cr_assert_gt(number_at(result, "training_accuracy"), 0.9);
    shell(0, "test -e model -a ! -e unwritten");
}

Test(ranks, end_the_job_when_one_fails_or_differs) {
    shell(0, "tercet draw patches train --count 20");
    shell(1, MPIRUN "-n 1 " EVOLVE "-o model : -n 1 " EVOLVE "-o model --labels absent.csv");
    ASSERT_CONTAINS(err, "(rank 1): absent.csv");
    shell(1, MPIRUN "-n 1 " EVOLVE "-o model : -n 1 " EVOLVE "-o model --seed 2");
    ASSERT_CONTAINS(err, "do not all have the same patches, settings");
    shell(0, "test ! -e model");
}

Test(ranks, need_the_plugin_only_under_a_launcher) {
    shell(0, "tercet draw patches train --count 20; ! LD_DEBUG=files " EVOLVE
             "-o model 2>&1 | grep 'file=.*mpi'");
    shell(1, "rm model; PMI_SIZE=2 TERCET_PLUGINS=. " EVOLVE "-o model");
    ASSERT_CONTAINS(err, "the MPI plugin is absent");
    shell(0, "test ! -e model");
}

#define MAP "tercet-som train rows.csv --size 6x7 --epochs 4 --device simd --json "

/* Only the last rank's rows have a missing cell. */
Test(ranks, share_a_map_by_rows_or_by_nodes) {
    shell(0, "awk 'BEGIN { print \"a,b,c\"; for (i = 0; i < 500; i++) print sin(i) \",\" cos(3 * "
             "i) \",\" (i == 490 ? \"\" : sin(i * i)) }' >rows.csv");
    const double alone = number_at(shell_json(MAP "-o alone"), "quantization_error");
    cr_assert_float_eq(number_at(shell_json(MPIRUN "-n 3 " MAP "-o by-rows"), "quantization_error"),
                       alone, 1e-4 * alone);
    shell(0, MPIRUN "-n 3 " MAP "-o by-nodes --divide nodes; cmp alone by-nodes");
}

#define SITE "tercet-skin train --device simd --threads 1 --epochs 1 "

static tc_classifier *load(const char *path, float **weights) {
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_load(path, &classifier));
    *weights = tc_net_weights(tc_classifier_describe(classifier)->net);
    return classifier;
}

Test(ranks, take_the_mean_of_the_sites_by_size_as_files_do) {
    shell(0, "tercet draw skin site0 --count 10; tercet draw skin site1 --count 60 --seed 2; rm -r "
             "site1/even;" SITE
             "site0 -o start --size 16 --layers 'conv 4, relu, maxpool 2'; for i in 0 1; do " SITE
             "site$i --init start -o $i --optimizer adam --rate 0.05; done; tercet-skin average 0 "
             "1 -o files;" MPIRUN "-n 2 " SITE
             "site{rank} --init start -o messages --optimizer adam --rate 0.05 --rounds 1");
    ASSERT_CONTAINS(err, "(rank 1): warning: this site lacks a class");
    float *weights[4];
    tc_classifier *models[] = {load("0", &weights[0]), load("1", &weights[1]),
                               load("files", &weights[2]), load("messages", &weights[3])};
    const tc_classifier_info *info = tc_classifier_describe(models[3]);
    cr_assert_eq(info->pictures, 40);
    double difference = 0;
    for (size_t i = 0; i < tc_net_describe(info->net)->weight_count; i++) {
        const double mean = 0.25 * weights[0][i] + 0.75 * weights[1][i];
        cr_assert_float_eq(weights[2][i], mean, 1e-6);
        cr_assert_float_eq(weights[3][i], mean, 1e-5);
        difference = fmax(difference, fabsf(weights[0][i] - weights[1][i]));
    }
    cr_assert_gt(difference, 0.01);
    for (int i = 0; i < 4; i++)
        tc_classifier_destroy(models[i]);

    shell(1, SITE "site0 -o other --size 20 --layers 'conv 4'; tercet-skin average 0 other -o no");
    ASSERT_CONTAINS(err, "differ in their nets");
    shell(1, "tercet-skin average 0 1 -o 1");
    ASSERT_CONTAINS(err, "is an input");
}

#define LONG_SITE                                                                                  \
    "tercet-xray train site{rank} --size 6 --layers conv\\ 2 --epochs 1200 --threads 1 --batch 4 " \
    "--rounds 2 "

Test(ranks, stop_a_federation_together_and_go_on_to_the_same_model) {
    shell(0, "tercet draw xray site0 --count 20; tercet draw xray site1 --count 12 --seed 2");
    scratch_write("first", STOPPED_EARLY(LONG_SITE "-o model"));
    shell(1, MPIRUN "-n 1 bash first : -n 1 " LONG_SITE "-o model");
    ASSERT_CONTAINS(err, "add --resume");
    shell(0, MPIRUN "-n 2 " LONG_SITE "-o model --resume");
    ASSERT_CONTAINS(err, "going on from model.checkpoint");
    shell(0, MPIRUN "-n 2 " LONG_SITE "-o whole; cmp model whole");
}

#define DIVIDED_CLASSES                                                                            \
    "tercet draw patches site0 --count 300; tercet draw patches site1 --count 100 --seed 2;"       \
    "rm -r site0/kidney site1/other; tercet draw patches test --count 100 --seed 3;"
#define SITES                                                                                      \
    MPIRUN "-n 2 tercet-skin train site{rank} -o model --size 16 --device simd --threads 1 "

static double test_score(const char *key) {
    return number_at(shell_json("tercet-skin evaluate model test --json"), key);
}

Test(ranks, learn_classes_that_no_site_has_together) {
    shell(0, DIVIDED_CLASSES SITES "--epochs 20 --layers 'conv 8, relu, globalpool'");
    ASSERT_CONTAINS(err, "descent is plain");
    cr_assert_gt(test_score("accuracy"), 0.65); /* one round an epoch gives 0.5 */
    shell(0, "tercet-skin train site0 --init model --epochs 1 --rate 0.02 --device simd -o alone");
    ASSERT_CONTAINS(err, "descent is plain");
}

/* Rank 0 has no kidney, so that sensitivity can only be the other site's. */
Test(ranks, share_a_perceptron_and_its_threshold) {
    shell(0, DIVIDED_CLASSES SITES "--epochs 10 --model mlp --layers 'dense 16, hardtanh' "
                                   "--sensitivity 0.9 --validation 0.4 --positive kidney");
    tc_classifier *model;
    ASSERT_OK(tc_classifier_load("model", &model));
    const tc_classifier_info *info = tc_classifier_describe(model);
    const tc_operating_point point = info->thresholds[info->positive];
    cr_assert(point.sensitivity >= 0.9 && point.sensitivity < 1 && point.specificity > 0);
    tc_classifier_destroy(model);
    cr_assert_gt(test_score("auc"), 0.65);
}
