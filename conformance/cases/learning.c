/* The ends of a training step: drawing images, the loss, and descent. */
#include "ops/learning.h"

#include "harness/volumes.h"
#include "reference/matrix.h"

static Slice upload_slots(Check *check, const Slot *slots, int count) {
    return check_input_words(check, slots, count * sizeof(Slot) / sizeof(float));
}

/* ---- Drawing ---- */

typedef struct DrawShape {
    tc_shape shape;
    bool warps;
} DrawShape;

static const DrawShape DRAWS[] = {{{5, 13, 3}, true},  {{4, 35, 1}, false}, {{1, 1, 1}, true},
                                  {{64, 64, 1}, true}, {{9, 31, 5}, true},  {{17, 32, 3}, false}};

static Slot random_slot(Check *check, int examples, bool warps) {
    Slot slot = {.example = (int)random_below(&check->random, examples),
                 .to_x = {1, 0, 0},
                 .to_y = {0, 1, 0}};
    for (int i = 0; warps && i < 3; i++) {
        const float spread = i == 2 ? 3 : 0.3F;
        slot.to_x[i] += random_between(&check->random, -spread, spread);
        slot.to_y[i] += random_between(&check->random, -spread, spread);
    }
    for (int i = 0; i < SLOT_COLOURS; i++) {
        slot.gains[i] = warps ? random_between(&check->random, 0.5F, 1) : 1;
        slot.offsets[i] = warps ? random_between(&check->random, -1, 1) : 0;
    }
    return slot;
}

static tc_status draw(Check *check, const void *given) {
    enum {
        EXAMPLES = 5,
        IMAGES = 3
    };
    const DrawShape *job = given;
    const tc_shape shape = job->shape;
    check_describe(check, "%d x %d x %d%s", shape.width, shape.height, shape.channels,
                   job->warps ? ", warped" : "");
    const Volume examples = volume_uniform(check, EXAMPLES, shape);
    const Volume expected = volume_zeros(check, IMAGES, shape);
    Slot *slots = ARENA_NEW(&check->arena, Slot, IMAGES);
    for (int i = 0; i < IMAGES; i++)
        slots[i] = random_slot(check, EXAMPLES, job->warps);
    for (size_t i = 0; i < volume_count(expected); i++) {
        const Place at = volume_place(expected, i);
        const Slot *slot = &slots[at.image];
        const double x =
            (double)slot->to_x[0] * at.x + (double)slot->to_x[1] * at.y + slot->to_x[2];
        const double y =
            (double)slot->to_y[0] * at.x + (double)slot->to_y[1] * at.y + slot->to_y[2];
        expected.values[i] = slot->gains[at.channel % SLOT_COLOURS] *
                                 reference_sample(examples, slot->example, y, x, at.channel) +
                             slot->offsets[at.channel % SLOT_COLOURS];
    }
    const Maps out = volume_output(check, IMAGES, shape, shape.channels);
    learning_add_draw(&check->sequence, upload_slots(check, slots, IMAGES), IMAGES,
                      check_input(check, examples.values, volume_count(examples)), job->warps, out);
    /* Each coordinate has four roundings, and neighbouring pixels differ by up to 2. */
    const double error = job->warps ? 16 * (shape.width + shape.height + 3) * ROUNDING : 0;
    return volume_expect(check, "images", out, IMAGES,
                         (Expected){expected.values, .absolute = error});
}

/* ---- Loss ---- */

static const int OUTPUTS[] = {1, 3, 33, 2, 32, 101};

static tc_status cross_entropy(Check *check, const void *given) {
    enum {
        IMAGES = 19
    };
    const int outputs = *(const int *)given;
    const tc_shape shape = {1, 1, outputs};
    check_describe(check, "%d outputs", outputs);
    const Volume scores = volume_uniform(check, IMAGES, shape);
    const Volume gradient = volume_zeros(check, IMAGES, shape);
    double *losses = check_uniform(check, IMAGES, 0, 1);
    const Slice found_losses = check_state(check, losses, IMAGES);
    Slot *slots = ARENA_NEW(&check->arena, Slot, IMAGES);
    for (size_t i = 0; i < IMAGES; i++) {
        double *own = scores.values + i * outputs;
        for (int j = 0; j < outputs; j++)
            own[j] *= i % 3 ? 4 : 256; /* far enough apart to overflow a careless exp */
        slots[i].label = (int)random_below(&check->random, larger(outputs, 2));
        slots[i].weight = random_between(&check->random, 0, 1);
        losses[i] += reference_cross_entropy(own, outputs, slots[i].label, slots[i].weight,
                                             gradient.values + i * outputs);
    }
    const int pitch = pitch_of(check->device, outputs);
    Maps found = {.shape = shape};
    const Maps input = volume_input(check, scores, pitch, (Reach){0});
    found.map = input.map;
    found.slice = check_output(check, (size_t)IMAGES * pitch);
    learning_add_loss(&check->sequence, upload_slots(check, slots, IMAGES), IMAGES, input,
                      found.slice, found_losses);
    const double error = (outputs + 32) * ROUNDING;
    TRY(check_expect(check, "losses", found_losses, IMAGES,
                     (Expected){losses, .relative = 4 * ROUNDING, .absolute = error}));
    return volume_expect(check, "gradient", found, IMAGES,
                         (Expected){gradient.values, .absolute = error});
}

/* ---- Descent ---- */

typedef struct DescentShape {
    int floats, parts;
    bool is_adam;
} DescentShape;

static const DescentShape DESCENTS[] = {
    {96, 1, true}, {32, 3, false}, {32 * 257, 2, true}, {64, 1, false}};

static tc_status descend(Check *check, const void *given) {
    const DescentShape *shape = given;
    const size_t floats = shape->floats;
    check_describe(check, "%zu weights, %d parts%s", floats, shape->parts,
                   shape->is_adam ? ", Adam" : "");
    double *weights = check_uniform(check, floats, -1, 1);
    double *momenta = check_zeros(check, floats);
    double *energies = check_zeros(check, floats);
    const Slice found = check_state(check, weights, floats);
    Descent descent = {.floats = floats,
                       .weight_decay = 0.5F,
                       .total = check_output(check, shape->parts > 1 ? floats : 0),
                       .momenta = check_state(check, momenta, shape->is_adam ? floats : 0),
                       .energies = check_state(check, energies, shape->is_adam ? floats : 0)};
    for (int number = 1; number <= 3; number++) {
        double *total = check_zeros(check, floats);
        for (int part = 0; part < shape->parts; part++) {
            const Step step = {.rate = 0.125F,
                               .momentum_correction = (float)(1 / (1 - pow(0.9, number))),
                               .energy_correction = (float)(1 / (1 - pow(0.999, number))),
                               .is_last_part = part == shape->parts - 1,
                               .first_image = part};
            const double *gradient = check_whole(check, floats, -3, 3);
            for (size_t i = 0; i < floats; i++)
                total[i] += gradient[i];
            descent.gradient = check_input(check, gradient, floats);
            learning_add_descent(&check->sequence,
                                 check_input_words(check, &step, sizeof step / sizeof(float)),
                                 &descent, found);
        }
        for (size_t i = 0; i < floats; i++)
            weights[i] -=
                0.125 *
                (0.5 * weights[i] +
                 (shape->is_adam ? reference_adam(total[i], number, &momenta[i], &energies[i])
                                 : total[i]));
    }
    return check_expect(check, "weights", found, floats,
                        (Expected){weights, .absolute = 32 * ROUNDING});
}

typedef struct DenseShape {
    int images, rows, pitch;
} DenseShape;

static const DenseShape DENSES[] = {{3, 12, 64}, {1, 4, 32}, {33, 132, 96}};

/* Adam's first step moves each weight by the rate, against the sign of its gradient. */
static tc_status descend_dense(Check *check, const void *given) {
    const DenseShape *shape = given;
    const size_t floats = (size_t)shape->rows * shape->pitch;
    check_describe(check, "%d images, %d x %d", shape->images, shape->rows, shape->pitch);
    double *input = check_whole(check, (size_t)shape->images * shape->rows, -3, 3);
    double *after = check_whole(check, (size_t)shape->images * shape->pitch, -3, 3);
    double *gradient = check_zeros(check, floats);
    reference_multiply(shape->rows, shape->pitch, shape->images, (Strided){input, 1, shape->rows},
                       (Strided){after, shape->pitch, 1}, (Strided){gradient, shape->pitch, 1});
    double *weights = check_uniform(check, floats, -1, 1);
    double *momenta = check_zeros(check, floats);
    const Slice found = check_state(check, weights, floats);
    const Descent descent = {.first = floats,
                             .momenta = check_state(check, momenta, floats),
                             .energies = check_state(check, momenta, floats)};
    for (size_t i = 0; i < floats; i++)
        weights[i] -= 0.125 * reference_adam(gradient[i], 1, &momenta[i], &(double){0});

    const Step step = {.rate = 0.125F, .momentum_correction = 10, .energy_correction = 1000};
    learning_add_dense_descent(
        &check->sequence, check_input_words(check, &step, sizeof step / sizeof(float)), &descent,
        shape->images,
        (Matrix){check_input(check, input, (size_t)shape->images * shape->rows), shape->rows},
        (Matrix){check_input(check, after, (size_t)shape->images * shape->pitch), shape->pitch},
        (Matrix){found, shape->pitch});
    TRY(check_expect(check, "momenta", descent.momenta, floats,
                     (Expected){momenta, .relative = 2 * ROUNDING}));
    return check_expect(check, "weights", found, floats,
                        (Expected){weights, .absolute = 8 * ROUNDING});
}

const Case LEARNING_CASES[] = {CASE("descend-dense", descend_dense, DENSES, 1),
                               CASE("draw", draw, DRAWS, 3),
                               CASE("cross-entropy", cross_entropy, OUTPUTS, 3),
                               CASE("descend", descend, DESCENTS, 2),
                               {0}};
