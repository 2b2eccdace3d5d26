/* For each detector and square patch of bytes, how many 4 x 4 windows fire:
 *
 *     sum over the taps of weight * [low <= pixel <= high] > threshold
 *
 * Windows lie wholly inside the patch. The counts are exact.
 *
 * Each byte of a vector belongs to another patch, so every load is aligned, no lane needs another,
 * and no border is masked. Patches come in bundles of 4 * LANES, as [bundle][y][x][LANES] words:
 * byte b of lane l is the bundle's patch b * LANES + l. A group takes one detector over one bundle.
 *
 * A sum starts at 127 - threshold + all the weights, and loses that of each tap that fails, so its
 * top bit says whether it fired. A detector is a word a tap, with low, high and 128 - weight from
 * the lowest byte up, and then that start.
 *
 * `output` is [detector][pitch] counts. With `keeps_places` it is [bundle][detector][y][x][LANES]
 * instead, with a byte of 1 or 0 for each window. */
#ifndef TERCET_KERNELS_FIRINGS_H
#define TERCET_KERNELS_FIRINGS_H

#include "dialect/signature.h"

#define WINDOW_SIDE 4
#define WINDOW_TAPS 16
#define DETECTOR_WORDS (WINDOW_TAPS + 1)
#define FIRINGS_RANGE_FLOATS 128 /* of scratch; four vectors a gang follow */

typedef struct {
    int side, detectors, pitch, keeps_places;
} firings_args;

typedef struct {
    int run; /* neighbouring windows in registers; a row of the patch has at least as many */
} firings_variant;

#define firings_BUFFERS(READS, WRITES) READS(int, patches) READS(int, detectors) WRITES(int, output)
#define firings_VARIANTS(VARIANT) VARIANT(run_9, ON_ANY, 32, 9)
KERNEL_SIGNATURE(firings)

#endif
