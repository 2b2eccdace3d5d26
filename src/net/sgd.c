/* Per-image descent: blocks of images, and within a block, short runs of steps on the device. */
#include "tercet/sgd.h"

#include "core/finite.h"
#include "core/memory.h"
#include "net/sgd_block.h"
#include "net/sgd_layers.h"
#include "net/state.h"
#include "ops/learning.h"

enum {
    LARGEST_WHOLE_SET = 4096,
    DEFAULT_BLOCK = 128, /* of 128 to 512, the fastest on Zen 5 */
    LARGEST_BLOCK = 1 << 15,
    /* What earlier runs did reaches a run by one matrix product; within it, step by step. */
    RUN_STEPS = SGD_MOST_STEPS
};

static const float DEFAULT_CLIP = 5;

struct tc_sgd {
    tc_examples examples;
    tc_net *net; /* a copy, for its layout */
    SgdLayers layers;
    Store store;
    SgdBlock block;
    bool is_one_block;
    Slice weights, state, slots, gram_rows, pending, scores;
    Slot *host_slots;
    Sequence sequence;
    int recorded_steps;
};

/* Sends all but the first matrix to the device, or fetches it. */
static tc_status exchange_layers(tc_sgd *sgd, float *values, bool sends) {
    const size_t floats = sgd->layers.args.weight_floats;
    AUTO_FREE float *packed = NULL;
    TRY(ALLOCATE(packed, floats));
    if (!sends)
        TRY(slice_read(sgd->weights, packed, floats));
    sgd_layers_exchange(&sgd->layers, values, packed, sends);
    return sends ? slice_write(sgd->weights, packed, floats) : TC_OK;
}

static size_t default_block(const tc_device *device, size_t count) {
    const bool gram_fits = count * count * sizeof(float) <= device_room_for_buffer(device) / 4;
    return count <= LARGEST_WHOLE_SET && gram_fits ? count : DEFAULT_BLOCK;
}

static tc_status set_up(tc_sgd *sgd, const tc_net *net, tc_sgd_options options) {
    Store *store = &sgd->store;
    const size_t count = sgd->examples.count;
    REQUIRE(options.clip >= 0, "the clip must not be negative");
    REQUIRE(options.block <= LARGEST_BLOCK, "a block has at most %d images", LARGEST_BLOCK);
    TRY(sgd_layers_describe(store->device, net, &sgd->layers));
    TRY(net_check_examples(net, &sgd->examples));
    TRY(net_copy_layout(net, &sgd->net));
    sgd->weights = store_floats(store, sgd->layers.args.weight_floats);
    TRY(store->status);
    TRY(exchange_layers(sgd, net_tensor_of(net, 0, TENSOR_BIAS)->values, true));

    const size_t block = options.block ? options.block : default_block(store->device, count);
    const size_t capacity = block < count ? block : count;
    sgd->is_one_block = capacity == count;
    sgd->block = (SgdBlock){.images = sgd->examples.images,
                            .pixels = (int)shape_values(net->info.input),
                            .outputs = sgd->layers.state.layers[0].outputs,
                            .capacity = (int)capacity};
    sgd->state = store_floats(store, sizeof(SgdState) / sizeof(float));
    sgd->slots = store_floats(store, capacity * sizeof(Slot) / sizeof(float));
    sgd->scores = store_floats(store, capacity * net->info.outputs);
    sgd->pending = store_floats(store, (size_t)RUN_STEPS * sgd->layers.state.layers[0].pitch);
    sgd->layers.args.gram_pitch = pitch_of(store->device, (int)capacity);
    sgd->layers.args.clip = options.clip > 0 ? options.clip : DEFAULT_CLIP;
    sgd->gram_rows = store_floats(store, (size_t)RUN_STEPS * sgd->layers.args.gram_pitch);
    sgd_block_allocate(store, &sgd->block, net->weights);
    TRY(store->status);
    TRY(ALLOCATE(sgd->host_slots, capacity));
    return sgd->is_one_block ? sgd_block_open(&sgd->block, NULL, (int)count, true) : TC_OK;
}

tc_status tc_sgd_create(tc_device *device, const tc_net *net, const tc_examples *examples,
                        const tc_sgd_options *options, tc_sgd **sgd) {
    REQUIRE(sgd, "there is nowhere to put the result");
    *sgd = NULL;
    REQUIRE(device && net && examples, "descent needs a device, a net and examples");
    TRY(ALLOCATE(*sgd, 1));
    (*sgd)->examples = *examples;
    (*sgd)->store.device = (*sgd)->sequence.device = device;
    const tc_status status = set_up(*sgd, net, options ? *options : (tc_sgd_options){0});
    if (status != TC_OK) {
        tc_sgd_destroy(*sgd);
        *sgd = NULL;
    }
    return status;
}

void tc_sgd_destroy(tc_sgd *sgd) {
    if (!sgd)
        return;
    sequence_clear(&sgd->sequence);
    store_release(&sgd->store);
    sgd_block_release(&sgd->block);
    tc_net_destroy(sgd->net);
    memory_free(sgd->host_slots);
    memory_free(sgd);
}

static int scratch_for(const sgd_steps_args *args, const Variant *variant) {
    const sgd_steps_variant *shape = variant->values;
    return SGD_SCRATCH(*args) + (shape->is_near ? SGD_NEAR_SCRATCH(*args) : 0);
}

/* The more that is in scratch, the better. */
static double steps_cost(const tc_device *device, const Variant *variant, const void *args) {
    const int floats = scratch_for(args, variant);
    return floats <= grid_scratch_limit(device, 1) ? 1. / floats : INFINITY;
}

static void add_run(tc_sgd *sgd, int first, int steps) {
    const SgdBlock *block = &sgd->block;
    const Slice slots = slice_after(sgd->slots, first * sizeof(Slot) / sizeof(float));
    const tc_shape row = {1, block->gram.pitch, 1};
    learning_add_draw(&sgd->sequence, slots, steps, block->gram.slice, false,
                      (Maps){sgd->gram_rows, map_plain(row), row});
    matrix_add_product(&sgd->sequence, &(Product){.rows = steps,
                                                  .columns = block->outputs,
                                                  .depth = block->count,
                                                  .a = {sgd->gram_rows, block->gram.pitch},
                                                  .b = block->rows,
                                                  .c = {sgd->pending, block->rows.pitch},
                                                  .clamp = NO_CLAMP,
                                                  .usual_rows = RUN_STEPS});
    sgd_steps_args args = sgd->layers.args;
    args.steps = steps;
    const Variant *variant = grid_choose(sgd->store.device, &sgd_steps_kernel, steps_cost, &args);
    const Grid grid = {variant, 1, scratch_for(&args, variant)};
    LAUNCH(&sgd->sequence, sgd_steps, grid, args, .state = sgd->state, .slots = slots,
           .starts = block->starts.slice, .gram = sgd->gram_rows, .pending = sgd->pending,
           .rows = block->rows.slice, .weights = sgd->weights,
           .scores = slice_after(sgd->scores, (size_t)first * sgd->net->info.outputs));
}

/* At most a block's worth of steps. */
static tc_status take_steps(tc_sgd *sgd, const size_t *examples, int steps, bool learns,
                            float *scores) {
    if (!sgd->is_one_block)
        TRY(sgd_block_open(&sgd->block, examples, steps, learns));
    for (int i = 0; i < steps; i++)
        sgd->host_slots[i] = (Slot){.example = sgd->is_one_block ? (int)examples[i] : i,
                                    .label = sgd->examples.labels[examples[i]]};
    TRY(slice_write(sgd->slots, sgd->host_slots, steps * sizeof(Slot) / sizeof(float)));
    if (sgd->recorded_steps != steps || sgd->sequence.status != TC_OK) {
        sequence_clear(&sgd->sequence);
        for (int first = 0; first < steps; first += RUN_STEPS)
            add_run(sgd, first, smaller(RUN_STEPS, steps - first));
        sgd->recorded_steps = steps;
    }
    TRY(sequence_run(&sgd->sequence));

    const size_t count = (size_t)steps * sgd->net->info.outputs;
    TRY(slice_read(sgd->scores, scores, count));
    if (!all_finite(scores, count))
        return FAIL(TC_DIVERGED, "training has diverged: a score is no longer a finite number; try "
                                 "a lower learning rate");
    return !sgd->is_one_block && learns ? sgd_block_fold(&sgd->block, false) : TC_OK;
}

tc_status tc_sgd_steps(tc_sgd *sgd, const size_t *examples, size_t count, float first_rate,
                       float rate, float *scores) {
    REQUIRE(sgd && examples && scores, "steps need examples, and room for their scores");
    REQUIRE(first_rate >= 0 && rate >= 0 && isfinite(first_rate + rate),
            "the learning rates must be finite numbers, 0 or more");
    for (size_t i = 0; i < count; i++)
        REQUIRE(examples[i] < sgd->examples.count, "there is no example %zu", examples[i]);
    sgd->layers.state.first_rate = first_rate;
    sgd->layers.state.rate = rate;
    TRY(slice_write(sgd->state, &sgd->layers.state, sizeof(SgdState) / sizeof(float)));
    const size_t most = sgd->block.capacity;
    for (size_t first = 0; first < count; first += most)
        TRY(take_steps(sgd, examples + first, (int)(count - first < most ? count - first : most),
                       first_rate + rate > 0, scores + first * sgd->net->info.outputs));
    return TC_OK;
}

static tc_status check_weights(const float *weights, size_t count) {
    if (!all_finite(weights, count))
        return FAIL(TC_DIVERGED, "training has diverged: not all weights are finite numbers; try a "
                                 "lower learning rate");
    return TC_OK;
}

tc_status tc_sgd_fetch(tc_sgd *sgd, tc_net *net) {
    REQUIRE(sgd && net && net_has_same_layers(net, sgd->net),
            "the net differs from the one being trained");
    if (sgd->is_one_block)
        TRY(sgd_block_fold(&sgd->block, true));
    TRY(slice_read(sgd->block.weights.slice, net->weights,
                   net_tensor_of(net, 0, TENSOR_WEIGHT)->count));
    TRY(exchange_layers(sgd, net_tensor_of(net, 0, TENSOR_BIAS)->values, false));
    return check_weights(net->weights, net->info.weight_count);
}

/* The rows, at the front of a state, that hold what the first matrix has learnt. */
static size_t learnt_rows(const tc_sgd *sgd) {
    return sgd->is_one_block ? sgd->block.capacity : sgd->block.pixels;
}

size_t sgd_state_floats(const tc_sgd *sgd) {
    return learnt_rows(sgd) * sgd->block.outputs + sgd->net->info.weight_count -
           net_tensor_of(sgd->net, 0, TENSOR_WEIGHT)->count;
}

static tc_status exchange_state(tc_sgd *sgd, float *state, bool sends) {
    const Matrix learnt = sgd->is_one_block ? sgd->block.rows : sgd->block.weights;
    const size_t floats = learnt_rows(sgd) * sgd->block.outputs;
    const size_t run = learnt.pitch == sgd->block.outputs ? floats : (size_t)sgd->block.outputs;
    for (size_t i = 0; i < floats / run; i++) {
        const Slice slice = slice_after(learnt.slice, i * learnt.pitch);
        TRY(sends ? slice_write(slice, state + i * run, run)
                  : slice_read(slice, state + i * run, run));
    }
    return exchange_layers(sgd, state + floats, sends);
}

tc_status sgd_fetch_state(tc_sgd *sgd, float *state) {
    TRY(exchange_state(sgd, state, false));
    return check_weights(state, sgd_state_floats(sgd));
}

tc_status sgd_load_state(tc_sgd *sgd, const float *state) {
    return exchange_state(sgd, (float *)state, true);
}
