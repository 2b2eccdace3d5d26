/* The ways to compute a Product, between which matrix.c chooses. */
#ifndef TERCET_OPS_PRODUCT_H
#define TERCET_OPS_PRODUCT_H

#include "kernels/parts/ending.h"
#include "ops/matrix.h"

/* Each takes a product whose usual_rows is set. */

/* B must not be transposed. */
void product_add_thin(Sequence *sequence, const Product *product, Ending ending);

/* For a processor. B must be transposed, and A must not. */
void product_add_dots(Sequence *sequence, const Product *product, Ending ending);

/* Whether the device has the scratch for it. */
bool product_can_be_staged(const tc_device *device, const Product *product);
void product_add_staged(Sequence *sequence, const Product *product, Ending ending);

/* Ends the sum of `slices` matrices shaped as the product's C, which lie `step` floats apart. */
void product_add_slice_sum(Sequence *sequence, const Product *product, Ending ending, Matrix first,
                           int slices, int step);

#endif
