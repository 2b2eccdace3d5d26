/* Federated averaging: each site trains on its own pictures, and takes the mean of all the sites'
 * weights, in which each counts by its number of pictures. */
#ifndef TERCET_CLASSIFY_FEDERATION_H
#define TERCET_CLASSIFY_FEDERATION_H

#include "classify/classifier.h"

/* Checks that the ranks start alike, and gives this one's share of all their pictures. */
tc_status federation_begin(const tc_classifier *classifier, const tc_training *training,
                           size_t count, double *share);

/* Gives every rank the preprocessing of all their pictures together. */
tc_status federation_calibrate(const tc_cluster *cluster, double share, Preprocessing *own);

/* Replaces the values by their mean. */
tc_status federation_average(const tc_cluster *cluster, double share, float *values, size_t count);

/* Gives the rounds in an epoch: those asked for, or else one; but if any site lacks a class, one
 * every few steps. With several, a site of `count` pictures raises its `steps` towards the
 * largest's. */
tc_status federation_plan(const tc_training *training, size_t count, bool lacks_a_class,
                          size_t *steps, size_t *rounds);

/* As tc_point_for_sensitivity, on all the sites' outcomes. Only counts travel. */
tc_status federation_find_point(const tc_cluster *cluster, const tc_outcomes *own, int class_index,
                                double sensitivity, tc_operating_point *point);

/* A checksum of the net's weights, short enough to be exact in any reader of JSON. */
uint64_t federation_origin(const tc_classifier *classifier);

#endif
