/* A finder's detectors, as `tercet inspect` shows them. */
#ifndef TERCET_TERCET_DETECTORS_H
#define TERCET_TERCET_DETECTORS_H

#include <jansson.h>

#include "tercet/detect.h"

/* NULL if memory runs out. */
json_t *detectors_as_json(const tc_finder_info *info);
void detectors_print(const tc_finder_info *info);

#endif
