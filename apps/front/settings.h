/* The options of `train` that change a recipe. */
#ifndef TERCET_APPS_FRONT_SETTINGS_H
#define TERCET_APPS_FRONT_SETTINGS_H

#include "common/command.h"
#include "tercet/classifier.h"

extern struct poptOption design_option_table[], training_option_table[];

/* The recipe that --model names, as the other options change it. `start` is NULL or the model that
 * training starts from, whose design cannot be changed. */
tc_status settings_make_recipe(const tc_classifier *start, tc_recipe *recipe);

/* Gives a design for CT pictures the usual window, unless --window gave one. */
void settings_suit_ct(tc_design *design);

extern const tc_ct_window soft_tissue;

/* Read the values of --size and --window. */
tc_status settings_read_size(const char *text, tc_shape *shape);
tc_status settings_read_window(const char *text, tc_ct_window *window);

/* For a federation, by messages or by files, in which a site has no pictures of some class. */
void settings_suit_missing_classes(tc_training *training);

#endif
