#ifndef TERCET_CORE_CLOCK_H
#define TERCET_CORE_CLOCK_H

/* Seconds since some moment, never going back. */
double clock_seconds(void);

#endif
