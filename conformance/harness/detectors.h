/* Seeded detectors and patches, for cases and benchmarks. */
#ifndef TERCET_CONFORMANCE_HARNESS_DETECTORS_H
#define TERCET_CONFORMANCE_HARNESS_DETECTORS_H

#include "harness/check.h"
#include "tercet/detect.h"

/* Any bounds and weights, with thresholds that a fair share of windows of noise exceed. */
tc_detector *check_detectors(Check *check, int count);

uint8_t *check_bytes(Check *check, size_t count);

/* Compares the counts of every `step`th patch, which lie in rows `pitch` apart, with the
 * reference's. */
tc_status check_firings(const tc_detector *detectors, int count, const tc_patches *patches,
                        const int *counts, size_t pitch, size_t step);

#endif
