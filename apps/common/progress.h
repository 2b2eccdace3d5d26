/* A progress bar on standard error, drawn only when that is a terminal. */
#ifndef TERCET_APPS_PROGRESS_H
#define TERCET_APPS_PROGRESS_H

/* `done` runs from 0 to 1. The time left is judged from when `task` was first shown. */
void progress_show(const char *task, double done);

/* Clears the bar, so that a line can be written in its place. */
void progress_erase(void);

#endif
