/* A block of images on the device, and its products with the first layer's matrix W:
 *
 *     starts = X W        gram = X X'        and at the end, W += X' rows
 *
 * The images are held whole if that is cheap, and otherwise sent a band of pixels at a time. */
#ifndef TERCET_NET_SGD_BLOCK_H
#define TERCET_NET_SGD_BLOCK_H

#include "ops/matrix.h"
#include "ops/store.h"

typedef struct SgdBlock {
    const float *images; /* all examples, on the host */
    int pixels, outputs;
    int capacity; /* images */
    Matrix weights, starts, gram, rows;

    size_t *members; /* which example each of the block's images is */
    int count;
    Matrix band;
    int band_pixels;
    bool band_is_current; /* and holds whole images */
    float *zeros;         /* as many as `rows` has */
} SgdBlock;

/* Takes a block whose first four fields are set. Failures are kept in the store. */
void sgd_block_allocate(Store *store, SgdBlock *block, const float *weights);
void sgd_block_release(SgdBlock *block);

/* Takes these examples, or if `examples` is NULL the first `count`, and makes their products. */
tc_status sgd_block_open(SgdBlock *block, const size_t *examples, int count, bool needs_gram);

/* Moves `rows` into W, leaving it zero. `starts` is brought up to date if the block `goes_on`. */
tc_status sgd_block_fold(SgdBlock *block, bool goes_on);

#endif
