#include "classify/federation.h"

#include <math.h>
#include <string.h>

#include "classify/images.h"
#include "cluster/cluster.h"
#include "core/hash.h"
#include "core/memory.h"
#include "net/net.h"

enum {
    MOMENTS = 2 * CLASSIFIER_MOST_CHANNELS
};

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
    REQUIRE(!training->is_per_image, "per-image descent is federated by files, with `average`");
    REQUIRE(training->sensitivity == 0,
            "thresholds cannot be chosen across sites, whose pictures stay where they are");
    const int schedule[] = {training->epochs, training->rounds > 1 ? training->rounds : 1};
    TRY(cluster_agree(cluster,
                      hash_bytes(classifier_design_checksum(classifier), schedule, sizeof schedule),
                      "net, classes, CT window, epochs and rounds"));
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
