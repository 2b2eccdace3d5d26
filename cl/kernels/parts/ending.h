/* The end of every matrix product: C = clamp(alpha * sum + beta * C + bias). With a beta of 0, C is
 * not read. */
#ifndef TERCET_KERNELS_PARTS_ENDING_H
#define TERCET_KERNELS_PARTS_ENDING_H

#include "dialect/signature.h"

typedef struct Ending {
    float alpha, beta;
    int has_bias, clamps;
    float low, high;
} Ending;

#endif
