/* A task for finders: patches of noise, with or without a bright disc. */
#ifndef TERCET_TESTS_DISCS_H
#define TERCET_TESTS_DISCS_H

#include <criterion/criterion.h>

#include "core/random.h"
#include "support/scratch.h"
#include "tercet/detect.h"

enum {
    SIDE = 24,
    COUNT = 120,
    RADIUS = 8
};

typedef struct Discs {
    uint8_t pixels[COUNT][SIDE * SIDE];
    int labels[COUNT];
    size_t groups[COUNT];
    tc_patch_set set;
} Discs;

extern Discs discs;
extern tc_device *device;

void discs_set_up(void);
void discs_tear_down(void);

/* Fills a picture with noise, and with a disc if the radius is above 0. */
void discs_paint(uint8_t *pixels, int width, int height, double x, double y, double radius,
                 Random *random);
void discs_draw(uint64_t seed);

tc_finder *discs_finder(void);

/* With few children and copies, for speed. */
tc_evolution discs_evolution(int generations);
tc_finder *discs_evolve(const tc_evolution *evolution);

double discs_accuracy(const tc_finder *finder);
void assert_same_files(const tc_finder *a, const tc_finder *b);

#endif
