/* A table's rows on the device, scaled, in blocks. As many blocks as there is room for stay there;
 * the others take turns in one buffer. How a table is cut does not depend on which stay. */
#ifndef TERCET_SOM_FEED_H
#define TERCET_SOM_FEED_H

#include "ops/nearest.h"
#include "som/som.h"

typedef struct Block {
    size_t first;
    int rows;
    Slice slice;
    bool stays;
    Sequence sequence; /* what the feed's user does with the block */
} Block;

typedef struct Feed {
    const tc_som *som;
    const tc_rows *rows;
    Store store; /* for the user's buffers too */
    Slice codebook;
    Block *blocks;
    size_t block_count;
    int block_rows;
    float *scaled;    /* the block that was read last */
    bool has_missing; /* in any block read so far */
} Feed;

/* Puts the codebook on the device. For training, it also reads every block once. A job that cannot
 * fit is refused, with the memory that it needs. Close the feed whether or not this succeeds. */
tc_status feed_open(Feed *feed, const tc_som *som, tc_device *device, const tc_rows *rows,
                    bool is_for_training);
void feed_close(Feed *feed);

/* Makes sure that the block is on the device. */
tc_status feed_fetch(Feed *feed, const Block *block);

Contest feed_contest(const Feed *feed, const Block *block);

#endif
