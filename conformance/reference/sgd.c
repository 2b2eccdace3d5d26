#include "reference/sgd.h"

#include <math.h>

Volume reference_sgd_step(ReferenceNet *net, Volume image, int label, double first_rate,
                          double rate, double clip) {
    const Volume scores = reference_net_forward(net, image, true);
    Volume errors = scores;
    errors.values = ARENA_NEW(net->arena, double, scores.channels);
    for (int i = 0; i < scores.channels; i++)
        errors.values[i] = scores.values[i] - (label == (scores.channels == 1 ? 1 : i) ? 1 : -1);
    const double *gradient = reference_net_back(net, errors);

    const size_t count = tc_net_describe(net->net)->weight_count;
    const size_t in_first_layer =
        tc_net_tensor(net->net, 0)->count + tc_net_tensor(net->net, 1)->count;
    double square = 0;
    for (size_t i = 0; i < count; i++)
        square += gradient[i] * gradient[i];
    const double scale = fmin(1, clip / sqrt(square));
    for (size_t i = 0; i < count; i++)
        net->weights[i] -= (i < in_first_layer ? first_rate : rate) * scale * gradient[i];
    return scores;
}
