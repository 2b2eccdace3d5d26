/* Drawing the random changes to one image, for the device to apply. */
#ifndef TERCET_NET_AUGMENTATION_H
#define TERCET_NET_AUGMENTATION_H

#include "kernels/parts/step.h"
#include "tercet/net.h"

tc_status augmentation_check(const tc_augmentation *bounds);
bool augmentation_is_active(const tc_augmentation *bounds);

/* Fills in the slot's geometry and colour. The same key gives the same changes. */
void augmentation_draw(const tc_augmentation *bounds, tc_shape shape, uint64_t key, Slot *slot);

#endif
