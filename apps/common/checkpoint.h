/* Lets a long training be stopped and taken up again. Its state is written to MODEL.checkpoint now
 * and then, and when Ctrl-C or SIGTERM asks it to stop. Another, two seconds on, ends the process.
 * The functions stand in the order in which a verb calls them. */
#ifndef TERCET_APPS_CHECKPOINT_H
#define TERCET_APPS_CHECKPOINT_H

#include <stdbool.h>

#include "command.h"

extern int checkpoint_resumes;

#define RESUME_OPTION                                                                              \
    OPTION("resume", NONE, &checkpoint_resumes, "go on from MODEL.checkpoint", NULL)

typedef tc_status CheckpointSaver(const void *state, const char *path);

/* Names the checkpoint after the model that training will write. */
tc_status checkpoint_name(const char *model_path);
const char *checkpoint_path(void);

/* Whether to go on from it: --resume was given, and it exists. */
bool checkpoint_is_wanted(tc_listener listener);

/* Starts listening for signals. A rank that writes nothing passes NULL for `save`. */
void checkpoint_watch(CheckpointSaver *save, const void *state);

/* Saves if it is time to, so call it where the state is whole. */
void checkpoint_offer(void);

/* False once a signal has come: what a progress callback returns. */
bool checkpoint_may_go_on(void);

/* Passes training's status on. If that is TC_CANCELLED, saves first and says how to go on;
 * `done` and `unit` tell how far it came, such as 3 "epochs". */
tc_status checkpoint_conclude(tc_status status, int done, const char *unit);

/* Removes the checkpoint that this run wrote or went on from, once the model is saved. */
void checkpoint_remove(void);

#endif
