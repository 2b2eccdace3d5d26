/* The reference's volumes as maps on the device, and back. */
#ifndef TERCET_CONFORMANCE_HARNESS_VOLUMES_H
#define TERCET_CONFORMANCE_HARNESS_VOLUMES_H

#include "harness/check.h"
#include "ops/maps.h"
#include "reference/layers.h"

/* Zeros, and floats uniform in [-1, 1). */
Volume volume_zeros(Check *check, int images, tc_shape shape);
Volume volume_uniform(Check *check, int images, tc_shape shape);

Volume volume_magnitudes(Check *check, Volume volume);

static inline tc_shape volume_shape(Volume volume) {
    return (tc_shape){volume.height, volume.width, volume.channels};
}

/* With zeros in the margin and the spare channels. */
Maps volume_input(Check *check, Volume volume, int pitch, Reach reach);

/* Poisoned maps with a margin all round. */
Maps volume_output(Check *check, int images, tc_shape shape, int pitch);

/* Also sees that the margin is left alone, and that spare channels get nothing but zeros. */
tc_status volume_expect(Check *check, const char *what, Maps maps, int images, Expected expected);

#endif
