/* A map's training, whose epochs train.c runs alone and ranks.c across a cluster. */
#ifndef TERCET_SOM_TRAINER_H
#define TERCET_SOM_TRAINER_H

#include "som/feed.h"

typedef struct Trainer {
    tc_som *som;
    tc_som_watcher watcher;
    Feed feed;
    Slice pace;      /* a rate and a radius; for the online rule, of each step */
    Slice order;     /* of the online rule's rows */
    Slice totals;    /* of the batch rule, over all blocks */
    Sequence update; /* of the batch rule, from those totals */
    int rounds;      /* of the online rule */
    float *fetched;  /* the codebook after an epoch */
} Trainer;

/* Close the trainer whether or not this succeeds. `watcher` may be NULL. */
tc_status trainer_open(Trainer *trainer, tc_som *som, tc_device *device, const tc_rows *rows,
                       const tc_som_watcher *watcher);
void trainer_close(Trainer *trainer);

/* Records the batch rule: a sequence for each block, and the update. */
void trainer_record_batch(Trainer *trainer);

/* Sends this epoch's rate and radius to the device. */
tc_status trainer_set_pace(Trainer *trainer);

/* Fails with TC_CANCELLED, saying how far training came. */
tc_status trainer_stop(const Trainer *trainer);

/* Tells the watcher, and stops if it asks to. */
tc_status trainer_report(const Trainer *trainer, double share_of_epoch);

/* Brings the map up to date with the device's codebook. */
tc_status trainer_finish_epoch(Trainer *trainer);

#endif
