#include "classify/partition.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classify/federation.h"
#include "classify/images.h"
#include "cluster/cluster.h"
#include "core/finite.h"
#include "core/hash.h"
#include "core/memory.h"

enum {
    MOST_TWINS_NAMED = 10
};

static const char *name_of(const tc_training_set *set, size_t index, char spare[32]) {
    snprintf(spare, 32, "image %zu", index);
    return set->names ? set->names[index] : spare;
}

static tc_status check_image(const tc_classifier *classifier, const tc_training_set *set,
                             size_t index) {
    char spare[32];
    REQUIRE(set->labels[index] >= 0 && set->labels[index] < classifier->info.class_count &&
                (!set->groups || set->groups[index] < set->count),
            "%s has a label or group out of range", name_of(set, index, spare));
    const size_t size = classifier->info.image_size;
    if (!all_finite(set->images + index * size, size))
        return FAIL(TC_BAD_DATA, "%s has a pixel that is not finite", name_of(set, index, spare));
    return TC_OK;
}

static int by_fingerprint(const void *left, const void *right, void *context) {
    const uint64_t *fingerprints = context;
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    if (fingerprints[a] != fingerprints[b])
        return fingerprints[a] < fingerprints[b] ? -1 : 1;
    return (a > b) - (a < b);
}

/* Groups that have been joined form a tree, and go by the number at its root. */
static size_t root_of(size_t *parents, size_t group) {
    while (parents[group] != group)
        group = parents[group] = parents[parents[group]];
    return group;
}

/* Writes the set's groups, joined wherever two hold identical images. */
static tc_status join_twins(const tc_training_set *set, uint64_t *fingerprints,
                            tc_listener listener, size_t *groups) {
    AUTO_FREE size_t *order = NULL;
    AUTO_FREE size_t *parents = NULL;
    TRY(ALLOCATE(order, set->count));
    TRY(ALLOCATE(parents, set->count));
    for (size_t i = 0; i < set->count; i++) {
        order[i] = parents[i] = i;
        groups[i] = set->groups ? set->groups[i] : i;
    }
    qsort_r(order, set->count, sizeof *order, by_fingerprint, fingerprints);
    size_t twins = 0;
    for (size_t i = 1; i < set->count; i++) {
        const size_t a = order[i - 1];
        const size_t b = order[i];
        if (fingerprints[a] != fingerprints[b])
            continue;
        parents[root_of(parents, groups[b])] = root_of(parents, groups[a]);
        char spare[2][32];
        if (++twins <= MOST_TWINS_NAMED)
            listener_tell(listener, "%s is identical to %s%s", name_of(set, b, spare[0]),
                          name_of(set, a, spare[1]),
                          set->labels[a] == set->labels[b] ? "" : ", but has another label");
    }
    if (twins)
        listener_tell(listener,
                      "duplicate pictures: %zu; each stays on its original's side of the "
                      "validation split",
                      twins);
    for (size_t i = 0; i < set->count; i++)
        groups[i] = root_of(parents, groups[i]);
    return TC_OK;
}

static tc_status choose_held_out(tc_classifier *classifier, const tc_training_set *set,
                                 const tc_training *training, tc_listener listener, bool *held_out,
                                 uint64_t *checksum) {
    AUTO_FREE uint64_t *fingerprints = NULL;
    AUTO_FREE size_t *groups = NULL;
    TRY(ALLOCATE(fingerprints, set->count));
    TRY(ALLOCATE(groups, set->count));
    const size_t size = classifier->info.image_size;
    for (size_t i = 0; i < set->count; i++) {
        TRY(check_image(classifier, set, i));
        fingerprints[i] = images_fingerprint(classifier, set->images + i * size);
    }
    TRY(join_twins(set, fingerprints, listener, groups));
    TRY(tc_split(set->labels, groups, set->count, training->validation, training->steps.seed,
                 held_out));
    *checksum = hash_bytes(0, fingerprints, set->count * sizeof *fingerprints);
    *checksum = hash_bytes(*checksum, set->labels, set->count * sizeof *set->labels);
    *checksum = hash_bytes(*checksum, held_out, set->count * sizeof *held_out);

    size_t familiar = 0;
    for (size_t i = 0; i < set->count; i++)
        familiar += held_out[i] && tc_classifier_has_seen(classifier, set->images + i * size);
    if (familiar)
        listener_tell(listener,
                      "the starting model has seen %zu of the validation pictures, so "
                      "the validation figures may flatter it",
                      familiar);
    return images_remember(classifier, fingerprints, set->count);
}

static void swap_images(float *restrict a, float *restrict b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const float value = a[i];
        a[i] = b[i];
        b[i] = value;
    }
}

/* Moves the held-out images to the back, and gives how many are left in front. */
static size_t move_apart(const tc_training_set *set, size_t size, const bool *held_out,
                         int *labels) {
    memcpy(labels, set->labels, set->count * sizeof *labels);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        kept += !held_out[i];
    for (size_t front = 0, back = kept; front < kept; front++) {
        if (!held_out[front])
            continue;
        while (held_out[back])
            back++;
        swap_images(set->images + front * size, set->images + back * size, size);
        labels[front] = set->labels[back];
        labels[back++] = set->labels[front];
    }
    return kept;
}

static tc_status join_checksums(const tc_cluster *cluster, uint64_t *checksum) {
    uint64_t all = 0;
    for (int rank = 0; rank < cluster_size(cluster); rank++) {
        uint64_t theirs = *checksum;
        TRY(cluster_broadcast(cluster, &theirs, sizeof theirs, rank));
        all = hash_mix(all ^ theirs);
    }
    *checksum = all;
    return TC_OK;
}

tc_status partition_make(tc_classifier *classifier, const tc_training_set *set,
                         const tc_training *training, double share, tc_listener listener,
                         bool *held_out, Partition *partition) {
    TRY(ALLOCATE(partition->labels, set->count));
    TRY(choose_held_out(classifier, set, training, listener, held_out, &partition->checksum));
    TRY(join_checksums(training->cluster, &partition->checksum));
    const size_t size = classifier->info.image_size;
    const size_t kept = move_apart(set, size, held_out, partition->labels);
    TRY(images_calibrate(classifier, set->images, kept));
    TRY(federation_calibrate(training->cluster, share, &classifier->preprocessing));
    images_standardise(classifier, set->images, set->count, set->images);
    partition->learning = (tc_examples){set->images, partition->labels, kept};
    partition->validation =
        (tc_examples){set->images + kept * size, partition->labels + kept, set->count - kept};
    return TC_OK;
}
