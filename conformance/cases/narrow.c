/* Nets of bytes, which must give the reference's very bits, and of half floats. */
#include "harness/nets.h"
#include "reference/net.h"

typedef struct Shape {
    int images;
    tc_shape input;
    const char *layers;
    bool is_extreme; /* every input is 255, and every weight 127 or -127 */
} Shape;

static const Shape BYTES[] = {
    {2, {9, 10, 1}, "conv 5, relu, maxpool 2, conv 33 pad=1, hardtanh, dense 3", false},
    {1, {4, 4, 32}, "conv 32, dense 2", true},
    {3,
     {64, 64, 1},
     "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, dense 128, "
     "relu, dense 7",
     false},
    {5,
     {37, 29, 3},
     "conv 24 pad=1, batchnorm, hardtanh, maxpool 2, conv 64 pad=1, batchnorm, relu, dropout 0.5, "
     "conv 67 pad=2, avgpool 2, conv 9, relu, globalpool, dense 5",
     false},
    {2,
     {21, 18, 2},
     "conv 6 size=5 stride=2 pad=2, relu, maxpool 3 stride=2, conv 40 size=2, conv 9 size=3 "
     "stride=2",
     false},
    {1, {3, 2, 5}, "dense 64, relu, dense 4", false},
    {41, {3, 5, 7}, "dense 33, hardtanh, dense 4", false},
    {1, {9, 7, 115}, "conv 32, conv 9 size=5, globalpool", true},
    {2, {5, 5, 512}, "conv 64, conv 9", true}};

static const Shape HALVES[] = {
    {2, {4, 5, 1}, "conv 33, relu, maxpool 2", false},
    {5, {1, 1, 37}, "dense 9", false},
    {3, {3, 3, 64}, "conv 64", false},
    {3,
     {23, 26, 3},
     "conv 24 pad=1, relu, maxpool 2, conv 40, relu, conv 8 size=2 stride=2, tanh, dense 5",
     false}};

static void make_extreme(tc_net *net, Volume images) {
    const tc_tensor *weight = tc_net_tensor(net, 0);
    for (size_t i = 0; i < weight->count; i++)
        weight->values[i] = i % 2 ? 1 : -1; /* the same for all of an output */
    for (size_t i = 0; i < volume_count(images); i++)
        images.values[i] = 1;
}

static tc_status make_net(Check *check, const Shape *shape, Volume images, tc_net **net) {
    check_describe(check, "%d of %d x %d x %d through %s", shape->images, shape->input.width,
                   shape->input.height, shape->input.channels, shape->layers);
    TRY(nets_make(check, shape->input, shape->layers, net));
    if (shape->is_extreme)
        make_extreme(*net, images);
    return TC_OK;
}

static tc_status expect_bits(Check *check, const tc_net *net, Volume images) {
    ReferenceNet reference = reference_net(net, &check->arena);
    const Volume expected = reference_net_forward(&reference, images, false);
    for (tc_method method = TC_METHOD_BEST; method <= TC_METHOD_LINES; method++)
        if (method != TC_METHOD_FUSED) /* which bytes always are */
            TRY(nets_expect_scores(check, net, (tc_runner_options){.method = method}, images,
                                   volume_count(expected), (Expected){.values = expected.values}));
    return TC_OK;
}

/* Only the first image calibrates, so that the others also reach the ends of the bytes' range. */
static tc_status bytes(Check *check, const void *given) {
    const Shape *shape = given;
    const Volume images = volume_uniform(check, shape->images, shape->input);
    tc_net *net;
    tc_net *quantized;
    TRY(make_net(check, shape, images, &net));
    const int variation = check->device->trial.variation;
    check->device->trial.variation = 0;
    tc_status status =
        tc_net_quantize(check->device, net,
                        check_floats(check, images.values, volume_count(images)), 1, &quantized);
    check->device->trial.variation = variation;
    if (status == TC_OK)
        status = expect_bits(check, quantized, images);
    tc_net_destroy(quantized);
    tc_net_destroy(net);
    return status;
}

/* In a deeper net, a sum that differs in its last bit may round to another half float. */
static tc_status expect_halves(Check *check, const tc_net *net, Volume images) {
    ReferenceNet reference = reference_net(net, &check->arena);
    reference.uses_fp16 = true;
    const Volume expected = reference_net_forward(&reference, images, false);
    const bool is_one_layer = tc_net_describe(net)->tensor_count == 2;
    const tc_status status = nets_expect_scores(
        check, net, (tc_runner_options){.uses_fp16 = true}, images, volume_count(expected),
        (Expected){expected.values, .absolute = is_one_layer ? 2e-5 : 1e-3});
    if (check->device->traits.target == ON_GPU)
        return status;
    return status == TC_UNAVAILABLE ? TC_OK
                                    : FAIL(TC_BAD_DATA, "a processor did not refuse half floats");
}

static tc_status halves(Check *check, const void *given) {
    const Shape *shape = given;
    const Volume images = volume_uniform(check, shape->images, shape->input);
    tc_net *net;
    TRY(make_net(check, shape, images, &net));
    const tc_status status = expect_halves(check, net, images);
    tc_net_destroy(net);
    return status;
}

const Case NARROW_CASES[] = {CASE("int8", bytes, BYTES, 2), CASE("fp16", halves, HALVES, 2), {0}};
