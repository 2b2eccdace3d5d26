#include "helpers.h"

/* A layer's tensors in an int8 net. */
enum {
    WEIGHT,
    BIAS,
    STEP,
    INPUT,
    ROLES
};

static tc_net *quantize(const tc_net *net, const float *images, size_t count) {
    tc_device *device = open_processor(1, 0);
    tc_net *quantized;
    ASSERT_OK(tc_net_quantize(device, net, images, count, &quantized));
    tc_device_close(device);
    return quantized;
}

/* Standardised by itself, a blank film with one speck has a pixel far beyond all others. */
Test(quantizing, one_odd_image_cannot_coarsen_the_steps) {
    AUTO_FREE float *images = random_floats(50 * 16);
    tc_net *net = parse((tc_shape){4, 4, 1}, "dense 2");
    images[7 * 16] = 1000;
    tc_net *quantized = quantize(net, images, 50);
    cr_assert_float_eq(tc_net_tensor(quantized, INPUT)->values[0], 3.0 / 255, 0.1 / 255);
    tc_net_destroy(quantized);
    tc_net_destroy(net);
}

/* The pooling drops a row and a column, so the second layer's input is not computed whole. */
Test(quantizing, biases_make_up_for_rounding_on_an_odd_map) {
    float image[9 * 11];
    for (size_t i = 0; i < COUNT_OF(image); i++)
        image[i] = 2;
    tc_net *net = parse((tc_shape){9, 11, 1}, "conv 3 size=1, conv 4, maxpool 2, globalpool");
    tc_net *quantized = quantize(net, image, 1);
    const float *gains = tc_net_tensor(net, 0)->values;
    const float *exact = tc_net_tensor(net, 2)->values;
    const float *rounded = tc_net_tensor(quantized, ROLES + WEIGHT)->values;
    for (int output = 0; output < 4; output++) {
        double lost = 0;
        for (int row = 0; row < 3 * 3 * 3; row++)
            lost += 2.0 * gains[row % 3] * (exact[4 * row + output] - rounded[4 * row + output]);
        cr_assert_gt(fabs(lost), 1e-5);
        cr_assert_float_eq(tc_net_tensor(quantized, ROLES + BIAS)->values[output], lost, 1e-7);
    }
    tc_net_destroy(quantized);
    tc_net_destroy(net);
}
