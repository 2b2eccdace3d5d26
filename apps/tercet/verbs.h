/* The verbs of `tercet`, each in the file of its name. */
#ifndef TERCET_APPS_TERCET_VERBS_H
#define TERCET_APPS_TERCET_VERBS_H

#include "common/command.h"

extern const Verb bench_verb;
extern const Verb devices_verb;
extern const Verb inspect_verb;
extern const Verb draw_verb;

#endif
