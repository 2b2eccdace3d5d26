/* Trains a classifier to tell rows from columns, and tries it on two images of its own. */
#include <stdio.h>
#include <stdlib.h>

#include <tercet/tercet.h>

enum {
    SIDE = 16,
    COUNT = 2 * (SIDE - 1)
};

static const char *const classes[] = {"row", "column"};

/* Each image has one white line on black. The last two are kept from training. */
static float images[COUNT + 2][SIDE][SIDE];
static int labels[COUNT + 2];

static void check(tc_status status) {
    if (status != TC_OK) {
        fprintf(stderr, "classify: %s\n", tc_error_message());
        exit(EXIT_FAILURE);
    }
}

static void draw_lines(void) {
    for (int line = 0; line < SIDE; line++) {
        const int place = (line + SIDE / 2) % SIDE;
        for (int along = 0; along < SIDE; along++)
            images[2 * line][place][along] = images[2 * line + 1][along][place] = 1;
        labels[2 * line + 1] = 1;
    }
}

int main(void) {
    draw_lines();
    const tc_design design = {.input = {SIDE, SIDE, 1}, .layers = "conv 8 pad=1, relu, globalpool"};
    const tc_training training = {.epochs = 100, .rate = 0.02F};
    tc_classifier *classifier;
    check(tc_classifier_create(&design, classes, 2, 1, &classifier));

    tc_device *device;
    const double work = tc_training_work(classifier, &training, COUNT);
    check(tc_device_open(&(tc_device_options){.work = work}, &device));
    const tc_training_set set = {.images = &images[0][0][0], .labels = labels, .count = COUNT};
    check(tc_classifier_train(classifier, device, &set, &training, NULL, NULL));

    tc_predictor *predictor;
    double probabilities[2][2];
    int predicted[2];
    check(tc_predictor_create(device, classifier, 2, &predictor));
    check(tc_predictor_run(predictor, &images[COUNT][0][0], 2, probabilities[0], predicted));
    for (int i = 0; i < 2; i++)
        printf("On %s, a %s is called a %s, with probability %.2f.\n",
               tc_device_describe(device)->id, classes[i], classes[predicted[i]],
               probabilities[i][predicted[i]]);

    tc_predictor_destroy(predictor);
    tc_device_close(device);
    tc_classifier_destroy(classifier);
    return predicted[0] == 0 && predicted[1] == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
