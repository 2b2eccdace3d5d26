/* Divides a training set into the images to learn from and those to validate on. */
#ifndef TERCET_CLASSIFY_PARTITION_H
#define TERCET_CLASSIFY_PARTITION_H

#include "classify/classifier.h"

typedef struct Partition {
    tc_examples learning, validation; /* the front and the back of the set's images, standardised */
    int *labels;
    uint64_t checksum; /* of the images, their labels and the split, at all sites */
} Partition;

/* Also calibrates the classifier, and has it remember the images. Free `labels` in any event. */
tc_status partition_make(tc_classifier *classifier, const tc_training_set *set,
                         const tc_training *training, double share, tc_listener listener,
                         bool *held_out, Partition *partition);

#endif
