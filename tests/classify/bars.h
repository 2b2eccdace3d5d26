/* A task that a tiny net learns in moments: where a bright bar lies in a noisy image. */
#ifndef TERCET_TESTS_BARS_H
#define TERCET_TESTS_BARS_H

#include <criterion/criterion.h>

#include "support/scratch.h"
#include "tercet/classifier.h"

enum {
    SIDE = 12,
    PIXELS = SIDE * SIDE,
    COUNT = 120
};

extern const char *const bar_names[3]; /* top, middle and bottom */

typedef struct Bars {
    float images[COUNT][PIXELS];
    int labels[COUNT];
    tc_training_set set;
} Bars;

/* `contrast` is the bar's, against noise of 0.2 either way. */
void bars_draw(Bars *drawn, int classes, float contrast, uint64_t seed);
tc_recipe bars_recipe(void);
tc_recipe bars_recipe_for(bool is_per_image);

/* Each test has its own device, scratch folder and pictures, and must leave nothing allocated. */
extern tc_device *device;
extern Bars bars;
void bars_set_up(void);
void bars_tear_down(void);

/* Trains a new classifier on `bars`. `history` may be NULL. */
tc_classifier *bars_train(const tc_recipe *recipe, int classes, tc_history **history);

/* Predicts all of `bars`, and gives the accuracy. */
double bars_predict(const tc_classifier *classifier, size_t batch, double *probabilities);

/* Checks a model's probabilities of three classes, for three faint bars. */
void bars_expect(const char *model, const double expected[9], double tolerance);

/* A listener that appends to `heard`. */
extern char heard[4096];
extern const tc_listener ear;

#endif
