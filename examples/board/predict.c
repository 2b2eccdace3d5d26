/* Labels a camera's frames, which come on standard input with a byte for each grey pixel:
 *
 *     predict MODEL WIDTH HEIGHT <frames
 *
 * It needs libtercet alone, links statically, and allocates nothing once the frames start. */
#include <stdio.h>
#include <stdlib.h>

#include <tercet/classifier.h>

_Noreturn static void fail(const char *message) {
    fprintf(stderr, "predict: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(tc_status status) {
    if (status != TC_OK)
        fail(tc_error_message());
}

static int read_side(const char *text) {
    const long side = strtol(text, NULL, 10);
    if (side < 1 || side > 1 << 14)
        fail("a width or height is from 1 to 16384");
    return (int)side;
}

int main(int argc, char **argv) {
    if (argc != 4)
        fail("expected MODEL WIDTH HEIGHT");
    static char line[BUFSIZ];
    setvbuf(stdout, line, _IOLBF, sizeof line);
    setvbuf(stdin, NULL, _IONBF, 0);

    tc_classifier *classifier;
    tc_device *device;
    tc_predictor *predictor;
    check(tc_classifier_load(argv[1], &classifier));
    /* With more threads, OpenMP allocates on each call. */
    check(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    check(tc_predictor_create(device, classifier, 1, &predictor));
    const tc_classifier_info *info = tc_classifier_describe(classifier);

    tc_pixels pixels = {.width = read_side(argv[2]), .height = read_side(argv[3]), .channels = 1};
    const size_t frame_bytes = (size_t)pixels.width * pixels.height;
    void *frame = malloc(frame_bytes);
    float *image = calloc(info->image_size, sizeof *image);
    pixels.samples = frame;
    pixels.workspace = malloc(tc_pixels_workspace(&pixels, &info->fit));
    if (!frame || !image || !pixels.workspace)
        fail("out of memory");

    /* The first run records the launches, which later ones replay. */
    static double probabilities[TC_MOST_CLASSES];
    int label;
    check(tc_predictor_run(predictor, image, 1, probabilities, &label));

    size_t got;
    while ((got = fread(frame, 1, frame_bytes, stdin)) == frame_bytes) {
        check(tc_pixels_fit(&pixels, &info->fit, image));
        check(tc_predictor_run(predictor, image, 1, probabilities, &label));
        printf("%s %.10f\n", info->classes[label], probabilities[label]);
    }
    if (got > 0)
        fail("the last frame is cut short");

    free(pixels.workspace);
    free(image);
    free(frame);
    tc_predictor_destroy(predictor);
    tc_device_close(device);
    tc_classifier_destroy(classifier);
    return EXIT_SUCCESS;
}
