/* Pictures of results. This is part of the library tercet-io. Each file is written whole or not at
 * all. */
#ifndef TERCET_PLOT_H
#define TERCET_PLOT_H

#include "tercet/classifier.h"
#include "tercet/som.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes an SVG chart of the loss, epoch by epoch, with the kept epoch marked. */
tc_status tc_plot_learning(const tc_history *history, const char *path);

/* Writes an SVG chart of the positive class's ROC curve, or with -1 of the first eight classes'.
 * A dot marks where the predicted labels stand. */
tc_status tc_plot_roc(const tc_report *report, const char *const *classes, int positive,
                      const char *path);

/* Writes a PNG of the picture in grey, coloured where the heat from tc_predictor_explain is above
 * 0. It has the picture's size, reduced if need be to 2048 pixels a side. */
tc_status tc_plot_heat(const tc_classifier *classifier, const char *picture, const float *heat,
                       const char *path);

/* Writes an SVG picture of a map, with a value for each node and a colour scale; or with NULL, of
 * the nodes' classes. The title is UTF-8. */
tc_status tc_plot_nodes(const tc_som *som, const float *values, const char *title,
                        const char *path);

#ifdef __cplusplus
}
#endif
#endif
