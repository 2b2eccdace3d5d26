/* Area averaging of a picture that arrives a row at a time. */
#ifndef TERCET_PIXELS_AVERAGE_H
#define TERCET_PIXELS_AVERAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/status.h"
#include "tercet/pixels.h"

/* Rows are asked for once each, from the top, and must last until the next is. */
typedef struct RowFeed {
    int width, height, channels;
    tc_window window;
    void *context;
    tc_status (*values)(void *context, int y, float *row);
    tc_status (*bytes)(void *context, int y, const uint8_t **row); /* faster; may be NULL */
    void *workspace;                                               /* may be NULL */
} RowFeed;

size_t average_workspace(size_t row_values, const tc_fit *fit);

tc_status average_rows(const RowFeed *feed, const tc_fit *fit, float *values);

bool window_is_given(tc_window window);

/* Gives `given`, once checked, or `usual` if it is all zero. */
tc_status window_choose(tc_window given, tc_window usual, tc_window *window);

#define USUAL_CT_WINDOW ((tc_window){-1000, 1000})

#endif
