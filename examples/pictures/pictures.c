/* Trains on a folder that has a folder of pictures for each class, and labels other pictures.
 * Usage: pictures FOLDER MODEL PICTURE... */
#include <stdio.h>
#include <stdlib.h>

#include <tercet/tercet.h>

static void check(tc_status status) {
    if (status != TC_OK) {
        fprintf(stderr, "pictures: %s\n", tc_error_message());
        exit(EXIT_FAILURE);
    }
}

static tc_classifier *train(tc_device *device, const char *folder) {
    tc_dataset *dataset;
    tc_classifier *classifier;
    tc_training_set *set;
    tc_recipe recipe = tc_xray_recipe;
    recipe.training.epochs = 30;

    check(tc_dataset_open(folder, NULL, &dataset));
    const tc_files *files = dataset->files;
    check(tc_classifier_create(&recipe.design, (const char *const *)files->class_names,
                               files->class_count, 1, &classifier));
    check(tc_training_set_load(dataset, classifier, &(tc_reading){0}, &set));
    check(tc_classifier_train(classifier, device, set, &recipe.training, NULL, NULL));

    tc_training_set_destroy(set);
    tc_dataset_destroy(dataset);
    return classifier;
}

static void label(tc_predictor *predictor, const tc_classifier_info *model, const char *path) {
    float *image = malloc(model->image_size * sizeof *image);
    double probabilities[TC_MOST_CLASSES];
    int best;
    check(tc_picture_load(path, &model->fit, image, NULL));
    check(tc_predictor_run(predictor, image, 1, probabilities, &best));
    printf("%s: %s, with probability %.2f\n", path, model->classes[best], probabilities[best]);
    free(image);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: pictures FOLDER MODEL PICTURE...\n", stderr);
        return EXIT_FAILURE;
    }
    tc_device *device;
    check(tc_device_open(NULL, &device));
    tc_classifier *classifier = train(device, argv[1]);
    check(tc_classifier_save(classifier, argv[2]));

    tc_predictor *predictor;
    check(tc_predictor_create(device, classifier, 1, &predictor));
    for (int i = 3; i < argc; i++)
        label(predictor, tc_classifier_describe(classifier), argv[i]);

    tc_predictor_destroy(predictor);
    tc_classifier_destroy(classifier);
    tc_device_close(device);
    return EXIT_SUCCESS;
}
