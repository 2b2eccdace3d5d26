/* What changes from one replay of a training step to the next. The host writes a Step, and after it
 * a Slot for each image. A batch that does not fit the device goes through in parts. */
#ifndef TERCET_KERNELS_PARTS_STEP_H
#define TERCET_KERNELS_PARTS_STEP_H

#define SLOT_COLOURS 4

typedef struct Step {
    float rate;
    float momentum_correction, energy_correction; /* Adam's, for starting from zero */
    int is_last_part;
    int first_image; /* of this part, in the batch */
    int random_key;
} Step;

typedef struct Slot {
    int example, label;
    float weight;              /* a batch's weights add up to 1 */
    float to_x[3], to_y[3];    /* where pixel (x, y) is read from: factors of x, y and 1 */
    float gains[SLOT_COLOURS]; /* by channel, repeating */
    float offsets[SLOT_COLOURS];
} Slot;

#endif
