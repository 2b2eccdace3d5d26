/* Training by mini-batches. A step writes a few hundred bytes and replays one recording. */
#include <string.h>

#include "core/hash.h"
#include "core/memory.h"
#include "kernels/parts/descent.h"
#include "net/augmentation.h"
#include "net/backprop.h"
#include "net/packing.h"
#include "net/state.h"
#include "ops/learning.h"

enum {
    DEFAULT_BATCH = 32,
    /* A processor's buffers are host memory, so a larger set is not held twice. */
    MOST_BYTES_HELD_TWICE = 256 << 20
};

struct tc_trainer {
    tc_trainer_options options;
    tc_examples examples;
    size_t pixels;        /* floats in an example */
    tc_net *net;          /* a copy, for its layout */
    float *class_weights; /* a copy too */
    double mean_weight;   /* of all the examples */

    Store store;
    Backprop backprop;
    Descent descent;
    Slice losses;
    Slice device_examples; /* all of them, or the current part's */
    float *outgoing;       /* the current part's examples, unless all are on the device */
    Step *step;            /* followed by its slots */

    Sequence sequence;
    int recorded_images;
    uint64_t steps, steps_at_last_loss, steps_before_moments;
};

static tc_status take_class_weights(tc_trainer *trainer, const tc_net *net) {
    const int classes = larger(net->info.outputs, 2);
    const float *given = trainer->options.class_weights;
    TRY(ALLOCATE(trainer->class_weights, classes));
    for (int i = 0; i < classes; i++) {
        trainer->class_weights[i] = given ? given[i] : 1;
        REQUIRE(isfinite(trainer->class_weights[i]) && trainer->class_weights[i] >= 0,
                "the weight of class %d must be a finite number, 0 or more", i);
    }
    for (size_t i = 0; i < trainer->examples.count; i++)
        trainer->mean_weight += trainer->class_weights[trainer->examples.labels[i]];
    trainer->mean_weight /= (double)trainer->examples.count;
    return TC_OK;
}

static tc_status place_examples(tc_trainer *trainer) {
    Store *store = &trainer->store;
    const size_t floats = trainer->examples.count * trainer->pixels;
    const uint64_t bytes = (uint64_t)floats * sizeof(float);
    if (bytes <= device_room_for_buffer(store->device) &&
        bytes <= backprop_room(store->device, &trainer->backprop) / 2 &&
        (store->device->info.is_gpu || bytes <= MOST_BYTES_HELD_TWICE)) {
        trainer->device_examples = store_copy(store, trainer->examples.images, floats);
        return store->status;
    }
    const size_t part = trainer->backprop.capacity * trainer->pixels;
    trainer->device_examples = store_floats(store, part);
    TRY(store->status);
    return ALLOCATE(trainer->outgoing, part);
}

static tc_status set_up(tc_trainer *trainer, const tc_net *net) {
    tc_trainer_options *options = &trainer->options;
    Store *store = &trainer->store;
    Backprop *backprop = &trainer->backprop;
    if (!options->batch)
        options->batch = DEFAULT_BATCH;
    REQUIRE(options->optimizer == TC_ADAM || options->optimizer == TC_SGD,
            "there is no optimizer %d", (int)options->optimizer);
    REQUIRE(options->weight_decay >= 0 && isfinite(options->weight_decay),
            "weight decay must be a finite number, 0 or more");
    TRY(augmentation_check(&options->augmentation));
    TRY(net_check_examples(net, &trainer->examples));
    TRY(take_class_weights(trainer, net));
    TRY(net_copy_layout(net, &trainer->net));
    TRY(backprop_begin(store, net, options->batch, options->method, backprop));

    const size_t trained = backprop->plan.trained_floats;
    const size_t adam_floats = options->optimizer == TC_ADAM ? backprop->plan.weight_floats : 0;
    Descent *descent = &trainer->descent;
    *descent = (Descent){
        .floats = trained, .weight_decay = options->weight_decay, .gradient = backprop->gradient};
    descent->momenta = store_floats(store, adam_floats);
    descent->energies = store_floats(store, adam_floats);
    TRY(store->status);
    TRY(backprop_allocate(store, backprop));
    descent->first = backprop->unmade_floats;
    if (backprop->capacity < backprop->plan.batch)
        descent->total = store_floats(store, backprop->plan.weight_floats);
    trainer->losses = store_floats(store, backprop->capacity);
    TRY(place_examples(trainer));
    trainer->step = memory_zeroed(1, backprop->step.buffer->bytes);
    return trainer->step ? TC_OK : TC_OUT_OF_MEMORY;
}

tc_status tc_trainer_create(tc_device *device, const tc_net *net, const tc_examples *examples,
                            const tc_trainer_options *options, tc_trainer **trainer) {
    REQUIRE(trainer, "there is nowhere to put the trainer");
    *trainer = NULL;
    REQUIRE(device && net && examples, "a trainer needs a device, a net and examples");
    TRY(ALLOCATE(*trainer, 1));
    if (options)
        (*trainer)->options = *options;
    (*trainer)->examples = *examples;
    (*trainer)->pixels = shape_values(net->info.input);
    (*trainer)->store.device = (*trainer)->sequence.device = device;
    const tc_status status = set_up(*trainer, net);
    if (status != TC_OK) {
        tc_trainer_destroy(*trainer);
        *trainer = NULL;
    }
    return status;
}

void tc_trainer_destroy(tc_trainer *trainer) {
    if (!trainer)
        return;
    sequence_clear(&trainer->sequence);
    store_release(&trainer->store);
    tc_net_destroy(trainer->net);
    memory_free(trainer->class_weights);
    memory_free(trainer->outgoing);
    memory_free(trainer->step);
    memory_free(trainer);
}

static void record(tc_trainer *trainer, int images) {
    Sequence *sequence = &trainer->sequence;
    Backprop *backprop = &trainer->backprop;
    sequence_clear(sequence);
    learning_add_draw(sequence, learning_slots(backprop->step), images, trainer->device_examples,
                      augmentation_is_active(&trainer->options.augmentation),
                      backprop->plan.maps[0]);
    backprop_add(sequence, backprop, images, trainer->losses);
    if (backprop->unmade_floats) {
        const Maps after = backprop->gradients[backprop->first_trained + 1];
        learning_add_dense_descent(sequence, backprop->step, &trainer->descent, images,
                                   maps_as_matrix(backprop->plan.maps[backprop->first_trained]),
                                   maps_as_matrix(after),
                                   (Matrix){backprop->weights, after.map.pixel});
    }
    learning_add_descent(sequence, backprop->step, &trainer->descent, backprop->weights);
    trainer->recorded_images = images;
}

/* `examples` is the whole batch, and the step says where this part starts. */
static tc_status run_part(tc_trainer *trainer, const size_t *examples, int images, uint64_t key,
                          double weight_sum) {
    const int first = trainer->step->first_image;
    const size_t pixels = trainer->pixels;
    Slot *slots = (Slot *)(trainer->step + 1);
    for (int i = 0; i < images; i++) {
        const size_t example = examples[first + i];
        const int label = trainer->examples.labels[example];
        slots[i] = (Slot){
            .example = trainer->outgoing ? i : (int)example,
            .label = label,
            .weight = weight_sum > 0 ? (float)(trainer->class_weights[label] / weight_sum) : 0};
        augmentation_draw(&trainer->options.augmentation, trainer->net->info.input,
                          hash_mix(key + first + i), &slots[i]);
        if (trainer->outgoing)
            memcpy(trainer->outgoing + i * pixels, trainer->examples.images + example * pixels,
                   pixels * sizeof(float));
    }
    if (trainer->outgoing)
        TRY(slice_write(trainer->device_examples, trainer->outgoing, images * pixels));
    TRY(slice_write(trainer->backprop.step, trainer->step,
                    (sizeof(Step) + images * sizeof(Slot)) / sizeof(float)));
    if (trainer->recorded_images != images || trainer->sequence.status != TC_OK)
        record(trainer, images);
    return sequence_run(&trainer->sequence);
}

tc_status tc_trainer_step(tc_trainer *trainer, const size_t *examples, size_t count, float rate) {
    REQUIRE(trainer && examples, "a step needs a trainer and examples");
    REQUIRE(count >= 1 && count <= trainer->options.batch, "a step has from 1 to %zu images",
            trainer->options.batch);
    REQUIRE(rate >= 0 && isfinite(rate), "the learning rate must be a finite number, 0 or more");
    for (size_t i = 0; i < count; i++)
        REQUIRE(examples[i] < trainer->examples.count, "there is no example %zu", examples[i]);
    /* The batch's own sum would cancel the weights wherever a batch lacks the rare class. */
    const double weight_sum = (double)count * trainer->mean_weight;

    const double number = (double)(++trainer->steps - trainer->steps_before_moments);
    const uint64_t key = hash_mix(hash_mix(trainer->options.seed) + trainer->steps);
    Step *step = trainer->step;
    *step = (Step){.rate = rate,
                   .momentum_correction = (float)(1 / (1 - pow(1. - ADAM_MOMENTUM_SHARE, number))),
                   .energy_correction = (float)(1 / (1 - pow(1. - ADAM_ENERGY_SHARE, number))),
                   .random_key = (int)(key >> 33)};
    while (!step->is_last_part) {
        const int images = smaller((int)count - step->first_image, trainer->backprop.capacity);
        step->is_last_part = step->first_image + images == (int)count;
        TRY(run_part(trainer, examples, images, key, weight_sum));
        step->first_image += images;
    }
    return TC_OK;
}

tc_status tc_trainer_loss(tc_trainer *trainer, double *loss) {
    REQUIRE(trainer && loss, "there is no trainer, or nowhere to put its loss");
    REQUIRE(trainer->steps > trainer->steps_at_last_loss,
            "no step has been taken since the last loss");
    const size_t count = trainer->backprop.capacity;
    AUTO_FREE float *losses = NULL;
    TRY(ALLOCATE(losses, count));
    TRY(slice_read(trainer->losses, losses, count));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += losses[i];
    memset(losses, 0, count * sizeof *losses);
    TRY(slice_write(trainer->losses, losses, count));
    *loss = sum / (double)(trainer->steps - trainer->steps_at_last_loss);
    trainer->steps_at_last_loss = trainer->steps;
    if (!isfinite(*loss))
        return FAIL(TC_DIVERGED,
                    "training has diverged: the loss is no longer a finite number; try a "
                    "lower learning rate");
    return TC_OK;
}

tc_status tc_trainer_fetch(tc_trainer *trainer, tc_net *net) {
    REQUIRE(trainer && net, "there is no trainer, or no net for its weights");
    REQUIRE(net_has_same_layers(net, trainer->net), "the net differs from the one being trained");
    return packing_download(trainer->backprop.weights, &trainer->backprop.plan, net, net->weights);
}

tc_status tc_trainer_load(tc_trainer *trainer, const tc_net *net) {
    REQUIRE(trainer && net && net_has_same_layers(net, trainer->net),
            "there is no trainer, or no net like its own");
    return packing_write(trainer->backprop.weights, &trainer->backprop.plan, net, net->weights);
}

tc_status tc_trainer_gradient(tc_trainer *trainer, float *gradient) {
    REQUIRE(trainer && gradient, "there is no trainer, or nowhere to put its gradient");
    REQUIRE(trainer->steps > 0, "no step has been taken");
    const Descent *descent = &trainer->descent;
    Sequence sequence = {.device = trainer->store.device};
    backprop_add_unmade(&sequence, &trainer->backprop, trainer->recorded_images);
    TRY(sequence_run_once(&sequence));
    return packing_download(descent->total.buffer ? descent->total : descent->gradient,
                            &trainer->backprop.plan, trainer->net, gradient);
}

/* Those that are laid out as the weights. Gives how many there are. */
static int list_learnt(const tc_trainer *trainer, bool with_moments, Slice learnt[3]) {
    learnt[0] = trainer->backprop.weights;
    learnt[1] = trainer->descent.momenta;
    learnt[2] = trainer->descent.energies;
    return with_moments && trainer->options.optimizer == TC_ADAM ? 3 : 1;
}

size_t trainer_state_floats(const tc_trainer *trainer, bool with_moments) {
    Slice learnt[3];
    return list_learnt(trainer, with_moments, learnt) * trainer->net->info.weight_count +
           trainer->options.batch;
}

tc_status trainer_fetch_state(tc_trainer *trainer, bool with_moments, float *state) {
    const tc_net *net = trainer->net;
    Slice learnt[3];
    for (int i = 0; i < list_learnt(trainer, with_moments, learnt);
         i++, state += net->info.weight_count)
        TRY(packing_download(learnt[i], &trainer->backprop.plan, net, state));
    memset(state, 0, trainer->options.batch * sizeof *state);
    return slice_read(trainer->losses, state, trainer->backprop.capacity);
}

static tc_status clear_moments(tc_trainer *trainer) {
    if (trainer->options.optimizer != TC_ADAM)
        return TC_OK;
    TRY(buffer_fill(trainer->descent.momenta.buffer, 0));
    return buffer_fill(trainer->descent.energies.buffer, 0);
}

tc_status trainer_load_state(tc_trainer *trainer, bool with_moments, const float *state,
                             uint64_t steps, uint64_t recent) {
    const tc_net *net = trainer->net;
    Slice learnt[3];
    for (int i = 0; i < list_learnt(trainer, with_moments, learnt);
         i++, state += net->info.weight_count)
        TRY(packing_write(learnt[i], &trainer->backprop.plan, net, state));
    if (!with_moments)
        TRY(clear_moments(trainer));
    const size_t capacity = trainer->backprop.capacity;
    AUTO_FREE float *losses = NULL;
    TRY(ALLOCATE(losses, capacity));
    for (size_t i = 0; i < trainer->options.batch; i++)
        losses[i % capacity] += state[i];
    trainer->steps = steps;
    trainer->steps_before_moments = with_moments ? 0 : steps;
    trainer->steps_at_last_loss = steps - recent;
    return slice_write(trainer->losses, losses, capacity);
}
