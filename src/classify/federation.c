#include "classify/federation.h"

#include <math.h>
#include <string.h>

#include "classify/images.h"
#include "cluster/cluster.h"
#include "core/hash.h"
#include "core/memory.h"
#include "net/net.h"

enum {
    MOMENTS = 2 * CLASSIFIER_MOST_CHANNELS,
    STEPS_A_ROUND = 4, /* before sites with different classes have drifted far apart */
    LEAST_BATCH = 8,   /* that a site is given for the sake of more steps */
    HALVINGS = 16      /* of the range in which a threshold is sought */
};

static const double farthest_log_odds = 36; /* beyond which a double's probability is 1 */

uint64_t federation_origin(const tc_classifier *classifier) {
    const tc_net *net = classifier->info.net;
    return hash_bytes(0, net->weights, net->info.weight_count * sizeof *net->weights) >> 12;
}

/* Moments add up from site to site, where deviations do not. */
static void add_moments(const Preprocessing *site, double share, double moments[MOMENTS]) {
    for (size_t i = 0; i < CLASSIFIER_MOST_CHANNELS; i++) {
        moments[2 * i] += share * site->mean[i];
        moments[2 * i + 1] += share * (pow(site->deviation[i], 2) + pow(site->mean[i], 2));
    }
}

/* Sites that agree already keep their very digits. */
static void take_moments(const double moments[MOMENTS], Preprocessing *all) {
    for (size_t i = 0; i < CLASSIFIER_MOST_CHANNELS; i++) {
        const double mean = moments[2 * i];
        const double deviation = sqrt(fmax(moments[2 * i + 1] - mean * mean, 0));
        if (fabs(mean - all->mean[i]) + fabs(deviation - all->deviation[i]) > 1e-7) {
            all->mean[i] = mean;
            all->deviation[i] = deviation;
        }
    }
}

/* ---- By messages ---- */

tc_status federation_begin(const tc_classifier *classifier, const tc_training *training,
                           size_t count, double *share) {
    const tc_cluster *cluster = training->cluster;
    *share = 1;
    if (cluster_size(cluster) == 1)
        return TC_OK;
    const double plan[] = {training->epochs, training->rounds, training->is_per_image,
                           training->steps.optimizer, training->sensitivity};
    TRY(cluster_agree(cluster,
                      hash_bytes(classifier_design_checksum(classifier), plan, sizeof plan),
                      "net, classes, CT window, optimizer, sensitivity, epochs and rounds"));
    /* Machines may round a seed's weights differently, so the first rank's are the start. */
    const tc_net *net = classifier->info.net;
    TRY(cluster_broadcast(cluster, net->weights, net->info.weight_count * sizeof(float), 0));
    double total = (double)count;
    TRY(cluster_reduce(cluster, &total, 1, TC_SUM_DOUBLES));
    *share = (double)count / total;
    return TC_OK;
}

tc_status federation_calibrate(const tc_cluster *cluster, double share, Preprocessing *own) {
    if (cluster_size(cluster) == 1)
        return TC_OK;
    double moments[MOMENTS] = {0};
    add_moments(own, share, moments);
    TRY(cluster_reduce(cluster, moments, MOMENTS, TC_SUM_DOUBLES));
    take_moments(moments, own);

    const double unit = 0x1p-30; /* of an image's values, which run from 0 to 1 */
    int64_t least[] = {llround(own->low / unit), llround(-own->high / unit),
                       llround(own->span / unit)};
    TRY(cluster_reduce(cluster, least, COUNT_OF(least), TC_LEAST_INT64S));
    own->low = (double)least[0] * unit;
    own->high = (double)-least[1] * unit;
    own->span = (double)least[2] * unit;
    return TC_OK;
}

tc_status federation_average(const tc_cluster *cluster, double share, float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(share * values[i]);
    return cluster_reduce(cluster, values, count, TC_SUM_FLOATS);
}

tc_status federation_plan(const tc_training *training, size_t count, bool lacks_a_class,
                          size_t *steps, size_t *rounds) {
    int64_t least[] = {!lacks_a_class, -(int64_t)*steps};
    TRY(cluster_reduce(training->cluster, least, COUNT_OF(least), TC_LEAST_INT64S));
    const bool all_have_all = least[0];
    const size_t most_steps = (size_t)-least[1];
    const size_t enough = all_have_all ? 1 : (most_steps - 1) / STEPS_A_ROUND + 1;
    *rounds = training->rounds ? (size_t)training->rounds : enough;
    /* A small site has a small share already. With fewer steps too, its classes would be lost. */
    const size_t possible = count / LEAST_BATCH < most_steps ? count / LEAST_BATCH : most_steps;
    if (*rounds > 1 && !training->is_per_image && possible > *steps)
        *steps = possible;
    return TC_OK;
}

/* Of all the sites' outcomes. */
static tc_status pool_point(const tc_cluster *cluster, const tc_outcomes *own, int class_index,
                            double log_odds, tc_operating_point *point) {
    const double threshold = 1 / (1 + exp(-log_odds));
    double tally[2][2] = {{0}}; /* [belongs][accepted] */
    for (size_t i = 0; i < own->count; i++)
        tally[own->truth[i] == class_index]
             [own->probabilities[i * own->classes + class_index] >= threshold]++;
    TRY(cluster_reduce(cluster, tally, 4, TC_SUM_DOUBLES));
    *point = (tc_operating_point){threshold, tally[1][1] / (tally[1][0] + tally[1][1]),
                                  tally[0][0] / (tally[0][0] + tally[0][1])};
    return TC_OK;
}

tc_status federation_find_point(const tc_cluster *cluster, const tc_outcomes *own, int class_index,
                                double sensitivity, tc_operating_point *point) {
    double reaching = -farthest_log_odds;
    double stride = farthest_log_odds;
    for (int i = 0; i < HALVINGS; i++) {
        TRY(pool_point(cluster, own, class_index, reaching + stride, point));
        reaching += point->sensitivity >= sensitivity ? stride : 0;
        stride /= 2;
    }
    /* It steps back, so that rounding on another device does not lose the last picture. */
    return pool_point(cluster, own, class_index, reaching - stride, point);
}

/* ---- By files ---- */

static tc_status check_sites(const tc_classifier *const *sites, size_t count, tc_listener listener,
                             double *total) {
    REQUIRE(count > 0, "there is no model to average");
    for (size_t i = 0; i < count; i++) {
        if (classifier_design_checksum(sites[i]) != classifier_design_checksum(sites[0]))
            return FAIL(TC_BAD_DATA,
                        "models 1 and %zu differ in their nets, classes or preprocessing", i + 1);
        if (sites[i]->info.pictures == 0)
            return FAIL(TC_BAD_DATA, "model %zu does not say how many pictures trained it", i + 1);
        if (sites[i]->origin != sites[0]->origin)
            listener_tell(listener,
                          "warning: models 1 and %zu did not start from the same weights, so their "
                          "mean is unlikely to work; train each with --init from one model",
                          i + 1);
        *total += (double)sites[i]->info.pictures;
    }
    return TC_OK;
}

static tc_status blend(const tc_classifier *const *sites, size_t count, double total,
                       tc_classifier *mean) {
    tc_net *net = mean->info.net;
    for (size_t w = 0; w < net->info.weight_count; w++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += (double)sites[i]->info.pictures * sites[i]->info.net->weights[w];
        net->weights[w] = (float)(sum / total);
    }
    Preprocessing *all = &mean->preprocessing;
    *all = sites[0]->preprocessing;
    double moments[MOMENTS] = {0};
    for (size_t i = 0; i < count; i++) {
        const Preprocessing *site = &sites[i]->preprocessing;
        add_moments(site, (double)sites[i]->info.pictures / total, moments);
        all->low = fmin(all->low, site->low);
        all->high = fmax(all->high, site->high);
        all->span = fmin(all->span, site->span);
        TRY(images_remember(mean, sites[i]->fingerprints, sites[i]->fingerprint_count));
    }
    take_moments(moments, all);
    mean->info.positive = sites[0]->info.positive;
    mean->info.pictures = (uint64_t)total;
    mean->origin = sites[0]->origin;
    return TC_OK;
}

tc_status tc_classifier_average(const tc_classifier *const *sites, size_t count,
                                tc_listener listener, tc_classifier **mean) {
    *mean = NULL;
    double total = 0;
    TRY(check_sites(sites, count, listener, &total));
    const tc_classifier_info *info = &sites[0]->info;
    tc_net *net;
    TRY(net_copy_layout(info->net, &net));
    TRY(classifier_assemble(net, info->app, info->classes, info->class_count, info->window, mean));
    return classifier_keep_if_ok(blend(sites, count, total, *mean), mean);
}
