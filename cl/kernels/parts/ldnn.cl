/* From one sample's logits to the loss's derivative by each of them. Lanes are groups. */
#ifndef TERCET_KERNELS_PARTS_LDNN_CL
#define TERCET_KERNELS_PARTS_LDNN_CL

#include "kernels/parts/ldnn.h"

#define MOST_ROOM_SAMPLES 8

/* The half that dropout keeps: a run from `first`, which wraps around. */
typedef struct {
    int first, length, count;
} Run;

FUNCTION Run run_of(LdnnLoss loss, int count, unsigned draw) {
    const Run run = {(int)((draw & 0xffffU) * (unsigned)count >> 16),
                     loss.drops ? ceiling(count, 2) : count, count};
    return run;
}

FUNCTION bool run_has(Run run, int index) {
    return index - run.first + (index < run.first ? run.count : 0) < run.length;
}

FUNCTION vm run_has_lanes(Run run, int first_lane) {
    const vi place = vi_count_from(first_lane - run.first);
    return vi_less(
        vi_select(vi_less(place, vi_splat(0)), vi_add(place, vi_splat(run.count)), place),
        vi_splat(run.length));
}

FUNCTION unsigned dropout_draw(int key, int sample) {
    unsigned draw = ((unsigned)key + (unsigned)sample) * 0x9e3779b1U;
    draw = (draw ^ draw >> 16) * 0x21f0aaadU;
    return draw ^ draw >> 15;
}

/* Turns each logit into exp(-logit), the odds against its unit. */
FUNCTION void find_odds(Ldnn net, GLOBAL float *logits) {
    UNROLL_FOR_LATENCY for (int u = 0; u < net.heads * net.units * net.groups; u += LANES) {
        const vf against = vf_sub(vf_zero(), vf_load(logits + u));
        vf_store(logits + u, vf_exp(vf_clamp(against, -LDNN_MOST_LOGIT, LDNN_MOST_LOGIT)));
    }
}

/* Stores g and 1 - g, from the odds against the group. Neither is found by subtraction, so both
 * stay accurate when tiny. */
FUNCTION void conjoin(Ldnn net, Run groups, Run units, GLOBAL const float *odds, LOCAL float *yes,
                      LOCAL float *no) {
    const vf one = vf_splat(1.F);
    for (int i = 0; i < net.groups; i += LANES) {
        vf against = vf_zero();
        UNROLL_FOR_LATENCY for (int j = 0; j < net.units; j++) {
            const vf own = vf_load_unaligned(odds + j * net.groups + i);
            const vf grown = vf_madd(against, vf_add(own, one), own);
            against = run_has(units, j) ? vf_min(grown, vf_splat(1.F / LDNN_LEAST_GROUP)) : against;
        }
        const vm is_kept = run_has_lanes(groups, i);
        const vf all = vf_div(one, vf_add(against, one));
        vf_store_local(yes + i, vf_select(is_kept, all, vf_zero()));
        vf_store_local(no + i, vf_select(is_kept, vf_mul(against, all), one));
    }
}

FUNCTION void store_deltas(Ldnn net, Run units, GLOBAL const float *restrict odds,
                           LOCAL const float *yes, LOCAL const float *no, float factor,
                           GLOBAL float *restrict deltas) {
    for (int i = 0; i < net.groups; i += LANES) {
        vf share = vf_mul(vf_div(vf_load_local(yes + i), vf_load_local(no + i)), vf_splat(factor));
        share = vf_select(vf_less(vf_abs(share), vf_splat(1e-12F)), vf_zero(), share);
        UNROLL_FOR_LATENCY for (int j = 0; j < net.units; j++) {
            const vf own = vf_load_unaligned(odds + j * net.groups + i);
            const vf delta = vf_mul(share, vf_div(own, vf_add(own, vf_splat(1.F))));
            vf_store_first(deltas + j * net.groups + i, run_has(units, j) ? delta : vf_zero(),
                           net.groups - i);
        }
    }
}

/* Gives the answer's error, and the factor that all of the head's deltas share. */
FUNCTION float disjoin(Ldnn net, LdnnLoss loss, bool is_yes, LOCAL const float *yes,
                       LOCAL const float *no, float *factor) {
    float any = 0;
    float none = 1;
    for (int i = 0; i < net.groups; i++) {
        any += yes[i] * none;
        none = none < LDNN_LEAST_GROUP ? 0 : none * no[i];
    }
    const float error = is_yes ? -none : any;
    *factor = loss.is_squared ? (error + (is_yes ? 0.1F : -0.1F)) * none : error / any;
    return error;
}

/* The neighbouring samples that one gang judges. A sample is a long chain of dependent steps, so a
 * processor takes several through each step together. */
typedef struct {
    int first, count; /* in the batch; a gang without work has none */
    int random_key;
    GLOBAL const float *answers;
    GLOBAL float *logits; /* are used up; a vector after each row can be read */
    GLOBAL float *deltas;
    GLOBAL float *squares; /* gain each head's squared error */
    int answer_pitch, logit_pitch, delta_pitch;
} Docket;

/* Every gang of the group calls this together. For each of `room_samples` of each gang, `room` has
 * two floats for each of the net's groups, rounded up to whole vectors. */
FUNCTION void ldnn_judge(Ldnn net, LdnnLoss loss, Docket docket, LOCAL float *room,
                         const int room_samples) {
    const int whole = ceiling(net.groups, LANES) * LANES;
    const int count = least(docket.count, room_samples);
    float squares[MOST_ROOM_SAMPLES];
    UNROLLED (s, room_samples)
        squares[s] = 0;
    room += 2 * GANG * room_samples * whole;
    for (int s = 0; s < count; s++)
        find_odds(net, docket.logits + s * docket.logit_pitch);
    group_barrier();
    for (int head = 0; head < net.heads; head++) {
        const int first = head * net.units * net.groups;
        for (int s = 0; s < count; s++) {
            const unsigned draw = dropout_draw(docket.random_key, docket.first + s);
            LOCAL float *yes = room + 2 * s * whole;
            conjoin(net, run_of(loss, net.groups, draw), run_of(loss, net.units, draw >> 16),
                    docket.logits + s * docket.logit_pitch + first, yes, yes + whole);
        }
        group_barrier();
        for (int s = 0; s < count; s++) {
            const unsigned draw = dropout_draw(docket.random_key, docket.first + s);
            const bool is_yes = (int)docket.answers[s * docket.answer_pitch] >> head & 1;
            LOCAL const float *yes = room + 2 * s * whole;
            float factor;
            const float error = disjoin(net, loss, is_yes, yes, yes + whole, &factor);
            store_deltas(net, run_of(loss, net.units, draw >> 16),
                         docket.logits + s * docket.logit_pitch + first, yes, yes + whole, factor,
                         docket.deltas + s * docket.delta_pitch + first);
            squares[s] += error * error;
        }
        group_barrier();
    }
    for (int s = 0; s < count; s++)
        store_once(docket.squares + s, docket.squares[s] + squares[s]);
}

#endif
