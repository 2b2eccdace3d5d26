#include "reference/ldnn.h"

#include <math.h>
#include <stdint.h>

enum {
    MOST_GROUPS = 64
};

static int unit_count(Ldnn net) {
    return net.heads * net.units * net.groups;
}

ReferenceLdnn reference_ldnn(Arena *arena, Ldnn net, double *weights) {
    ReferenceLdnn ldnn = {.net = net, .outputs = ARENA_NEW(arena, double, unit_count(net))};
    ldnn.weights = weights;
    return ldnn;
}

static void run_units(const ReferenceLdnn *ldnn, const double *inputs) {
    const int units = unit_count(ldnn->net);
    for (int u = 0; u < units; u++)
        ldnn->outputs[u] = 0;
    for (int k = 0; k < ldnn->net.inputs; k++)
        for (int u = 0; u < units; u++)
            ldnn->outputs[u] += inputs[k] * ldnn->weights[k * units + u];
    for (int u = 0; u < units; u++)
        ldnn->outputs[u] = 1 / (1 + exp(-ldnn->outputs[u]));
}

void reference_ldnn_answer(const ReferenceLdnn *ldnn, const double *inputs, bool was_dropped,
                           double *answers) {
    const Ldnn net = ldnn->net;
    const double power = was_dropped ? 0.5 : 1;
    run_units(ldnn, inputs);
    for (int head = 0; head < net.heads; head++) {
        double none = 1;
        for (int i = 0; i < net.groups; i++) {
            double all = 1;
            for (int j = 0; j < net.units; j++)
                all *= ldnn->outputs[(head * net.units + j) * net.groups + i];
            none *= 1 - pow(all, power);
        }
        answers[head] = 1 - pow(none, power);
    }
}

static uint32_t draw_of(int key, int place) {
    uint32_t draw = ((uint32_t)key + (uint32_t)place) * 0x9e3779b1U;
    draw = (draw ^ draw >> 16) * 0x21f0aaadU;
    return draw ^ draw >> 15;
}

static bool is_kept(LdnnLoss loss, uint32_t draw, int count, int index) {
    const int first = (int)(draw % 65536 * count / 65536);
    return !loss.drops || (index + count - first) % count < (count + 1) / 2;
}

/* Turns one head's outputs into the loss's derivatives by their logits. Gives the error. */
static double find_deltas(Ldnn net, LdnnLoss loss, uint32_t draw, bool answer, double *outputs) {
    double alls[MOST_GROUPS];
    double log_none = 0;
    for (int i = 0; i < net.groups; i++) {
        alls[i] = is_kept(loss, draw, net.groups, i);
        for (int j = 0; j < net.units; j++)
            alls[i] *= is_kept(loss, draw >> 16, net.units, j) ? outputs[j * net.groups + i] : 1;
        log_none += log1p(-alls[i]);
    }
    const double f = -expm1(log_none);
    const double by_f =
        loss.is_squared ? f - (answer ? 0.9 : 0.1) : (f - answer) / (f * exp(log_none));
    for (int j = 0; j < net.units; j++)
        for (int i = 0; i < net.groups; i++) {
            double *own = &outputs[j * net.groups + i];
            *own = is_kept(loss, draw >> 16, net.units, j) * by_f * exp(log_none) / (1 - alls[i]) *
                   alls[i] * (1 - *own);
        }
    return f - answer;
}

double reference_ldnn_gradient(const ReferenceLdnn *ldnn, LdnnLoss loss, const double *sample,
                               int key, int place, double *gradient) {
    const Ldnn net = ldnn->net;
    const int units = unit_count(net);
    run_units(ldnn, sample);
    double squares = 0;
    for (int head = 0; head < net.heads; head++)
        squares +=
            pow(find_deltas(net, loss, draw_of(key, place), (int)sample[net.inputs] >> head & 1,
                            ldnn->outputs + (size_t)head * net.units * net.groups),
                2);
    for (int k = 0; k < net.inputs; k++)
        for (int u = 0; u < units; u++)
            gradient[k * units + u] += sample[k] * ldnn->outputs[u];
    return squares;
}
