/* The command line that tercet-xray and tercet-skin share. They differ in their recipes. */
#ifndef TERCET_APPS_FRONT_FRONT_H
#define TERCET_APPS_FRONT_FRONT_H

#include "tercet/classifier.h"

typedef struct Front {
    const char *name, *summary;
    /* What --model can name, the default first, and the recipe of each. The names end with NULL. */
    const char *const *models;
    const tc_recipe *const *recipes;
} Front;

int front_main(const Front *chosen, int argc, char **argv);

#endif
