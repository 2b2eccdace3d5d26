#include "net/runner.h"

#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "net/packing.h"

enum {
    DEFAULT_BATCH = 256,
    /* On a processor, a map that is read back soon after it is written should stay in cache. */
    CACHED_MAP_FLOATS = 2 << 20,
    FEWEST_IMAGES_A_UNIT = 8
};

static bool is_in_line_buffer(const Plan *plan, int map) {
    return map > 0 && plan->stages[map - 1].lines.variant;
}

static bool is_callers(const tc_runner *runner, int map) {
    return (map == 0 && runner->reads_in_place) ||
           (map == runner->plan.count && runner->writes_in_place);
}

/* What an image takes up between two stages. */
static size_t floats_at(const tc_runner *runner, int map) {
    const Plan *plan = &runner->plan;
    if (is_in_line_buffer(plan, map))
        return plan->stages[map - 1].lines.ring_floats;
    if (!runner->narrow)
        return plan->maps[map].map.image;
    const size_t encoded = runner->narrow[map].plan.conv.in.image;
    return narrowing_skips(plan, map) ? encoded : encoded + plan->maps[map].map.image;
}

static tc_status choose_capacity(tc_runner *runner) {
    const tc_device *device = runner->store.device;
    const Plan *plan = &runner->plan;
    size_t total = shape_values(plan->maps[0].shape) + plan->maps[plan->count].shape.channels;
    size_t largest = 1;
    for (int i = 0; i <= plan->count; i++) {
        const size_t floats = floats_at(runner, i);
        total += floats;
        largest = floats > largest ? floats : largest;
    }
    TRY(plan_capacity(device, plan, largest, total, &runner->capacity));
    if (runner->narrow && runner->capacity < plan->batch) /* their buffers are rounded up */
        runner->capacity = larger(runner->capacity - narrow_room(1), 1);
    if (!device->info.is_gpu) {
        const int share = FEWEST_IMAGES_A_UNIT * device->traits.units;
        const int cached = round_up((int)(CACHED_MAP_FLOATS / largest) + 1, share);
        runner->capacity = smaller(runner->capacity, cached);
    }
    return TC_OK;
}

static tc_status upload_weights(tc_runner *runner, const tc_net *net, tc_method method) {
    const Plan *plan = &runner->plan;
    Store *store = &runner->store;
    if (runner->narrow)
        return narrowing_begin(store, plan, net, method, runner->narrow);
    const Slice weights = packing_upload(store, plan, net);
    Sequence preparation = {.device = store->device};
    for (int i = 0; i < plan->count && store->status == TC_OK; i++) {
        const ConvolutionPlan *convolution = &plan->stages[i].convolution;
        runner->buffers[i].weights = convolution_prepare(
            &preparation, convolution, slice_after(weights, plan->stages[i].weights),
            store_floats(store, convolution->transformed_floats));
    }
    const tc_status status = store->status == TC_OK ? sequence_run(&preparation) : store->status;
    sequence_clear(&preparation);
    return status;
}

static tc_status upload_folded(tc_runner *runner, const tc_net *net, tc_method method) {
    bool has_norm = false;
    for (size_t i = 0; i < net->info.layer_count; i++)
        has_norm |= net->layers[i].kind == TC_LAYER_BATCH_NORM;
    if (!has_norm)
        return upload_weights(runner, net, method);
    tc_net *folded;
    TRY(tc_net_copy(net, &folded));
    net_fold_batch_norms(folded);
    const tc_status status = upload_weights(runner, folded, method);
    tc_net_destroy(folded);
    return status;
}

static void choose_ends(tc_runner *runner) {
    Plan *plan = &runner->plan;
    const Map plain = map_plain(plan->maps[0].shape);
    if (runner->narrow) /* encoding adds the margin */
        plan->maps[0].map = plain;
    runner->reads_in_place = memcmp(&plan->maps[0].map, &plain, sizeof plain) == 0;
    if (plan->count) { /* some stages write whole vectors */
        const Stage *last = &plan->stages[plan->count - 1];
        runner->writes_in_place =
            runner->narrow ? !stage_has_weights(last) : last->kind != STAGE_CONVOLUTION;
    }
}

static void allocate_maps(tc_runner *runner) {
    Store *store = &runner->store;
    Plan *plan = &runner->plan;
    const size_t room = runner->narrow ? narrow_room(runner->capacity) : runner->capacity;
    for (int i = 0; i <= plan->count; i++) {
        if (is_in_line_buffer(plan, i))
            runner->buffers[i - 1].rings =
                store_floats(store, lines_ring_floats(store->device, &plan->stages[i - 1].lines,
                                                      runner->capacity));
        else if (!is_callers(runner, i) && !(runner->narrow && narrowing_skips(plan, i)))
            plan->maps[i].slice = store_floats(store, room * plan->maps[i].map.image);
    }
    if (runner->narrow)
        narrowing_allocate(store, plan, runner->capacity, runner->narrow);
}

static tc_status set_up(tc_runner *runner, const tc_net *net, tc_runner_options options) {
    const bool is_narrow = net->info.is_int8 || options.uses_fp16;
    REQUIRE(!(net->info.is_int8 && options.uses_fp16),
            "an int8 net does not run in half precision");
    REQUIRE((unsigned)options.method <= TC_METHOD_LINES, "there is no method %d",
            (int)options.method);
    if (!all_finite(net->weights, net->info.weight_count))
        return FAIL(TC_BAD_DATA, "not all of the net's weights are finite numbers");
    TRY(plan_make(runner->store.device, net, options.batch ? options.batch : DEFAULT_BATCH,
                  is_narrow ? TC_METHOD_FUSED : options.method, false, &runner->plan));
    if (is_narrow)
        TRY(ALLOCATE(runner->narrow, runner->plan.count + 1));
    choose_ends(runner);
    TRY(upload_folded(runner, net, options.method));
    TRY(choose_capacity(runner));
    allocate_maps(runner);
    return runner->store.status;
}

tc_status tc_runner_create(tc_device *device, const tc_net *net, const tc_runner_options *options,
                           tc_runner **runner) {
    REQUIRE(runner, "there is nowhere to put the runner");
    *runner = NULL;
    REQUIRE(device && net, "a runner needs a device and a net");
    TRY(ALLOCATE(*runner, 1));
    (*runner)->store.device = (*runner)->sequence.device = device;
    const tc_status status = set_up(*runner, net, options ? *options : (tc_runner_options){0});
    if (status != TC_OK) {
        tc_runner_destroy(*runner);
        *runner = NULL;
    }
    return status;
}

void tc_runner_destroy(tc_runner *runner) {
    if (runner) {
        sequence_clear(&runner->sequence);
        store_release(&runner->store);
        memory_free(runner->narrow);
    }
    memory_free(runner);
}

static Maps plain_maps(Slice slice, tc_shape shape) {
    return (Maps){slice, map_plain(shape), shape};
}

void runner_place_maps(const tc_runner *runner, Slice images, Slice scores, Maps *maps) {
    const int last = runner->plan.count;
    memcpy(maps, runner->plan.maps, (last + 1) * sizeof *maps);
    if (runner->reads_in_place)
        maps[0].slice = images;
    if (runner->writes_in_place)
        maps[last] = plain_maps(scores, maps[last].shape);
}

int runner_add_stage(const tc_runner *runner, Sequence *sequence, int stage, int images,
                     const Maps *maps) {
    const Plan *plan = &runner->plan;
    return runner->narrow && stage_has_weights(&plan->stages[stage])
               ? narrowing_add(sequence, plan, stage, images, maps, runner->narrow)
               : forward_add(sequence, plan, stage, images, maps, runner->buffers);
}

static void add_part(tc_runner *runner, int count, Slice images, Slice scores) {
    const Plan *plan = &runner->plan;
    Sequence *sequence = &runner->sequence;
    const Pointwise copy = {.formula = POINTWISE_COPY};
    Maps maps[NET_MOST_LAYERS + 1];
    runner_place_maps(runner, images, scores, maps);
    const Maps last = maps[plan->count];
    if (!runner->reads_in_place)
        pointwise_add(sequence, copy, count, plain_maps(images, maps[0].shape), maps[0]);
    for (int stage = 0; stage < plan->count;)
        stage = runner_add_stage(runner, sequence, stage, count, maps);
    if (!runner->writes_in_place)
        pointwise_add(sequence, copy, count, last, plain_maps(scores, last.shape));
}

static int part_size(const tc_runner *runner, size_t left) {
    return left < (size_t)runner->capacity ? (int)left : runner->capacity;
}

tc_status tc_runner_enqueue(tc_runner *runner, const tc_buffer *images, size_t count,
                            tc_buffer *scores) {
    REQUIRE(runner && images && scores && images != scores,
            "scoring needs a runner and two separate buffers");
    const size_t pixels = shape_values(runner->plan.maps[0].shape);
    const size_t outputs = runner->plan.maps[runner->plan.count].shape.channels;
    REQUIRE(images->device == runner->store.device && scores->device == runner->store.device,
            "the buffers must be on the runner's device");
    REQUIRE(count <= images->bytes / sizeof(float) / pixels &&
                count <= scores->bytes / sizeof(float) / outputs,
            "the buffers are too small for %zu images", count);

    if (runner->sequence.status != TC_OK || runner->recorded.images != images->serial ||
        runner->recorded.scores != scores->serial || runner->recorded.count != count) {
        sequence_clear(&runner->sequence);
        for (size_t first = 0; first < count; first += runner->capacity)
            add_part(runner, part_size(runner, count - first), (Slice){images, first * pixels},
                     (Slice){scores, first * outputs});
        runner->recorded.images = images->serial;
        runner->recorded.scores = scores->serial;
        runner->recorded.count = count;
    }
    return sequence_run(&runner->sequence);
}

tc_status runner_allocate_ends(tc_runner *runner) {
    const Plan *plan = &runner->plan;
    Store *store = &runner->store;
    store->status = TC_OK; /* an earlier try may have failed */
    if (!runner->images.buffer)
        runner->images = store_floats(store, runner->capacity * shape_values(plan->maps[0].shape));
    if (!runner->scores.buffer)
        runner->scores =
            store_floats(store, runner->capacity * shape_values(plan->maps[plan->count].shape));
    return store->status;
}

tc_status tc_runner_score(tc_runner *runner, const float *images, size_t count, float *scores) {
    REQUIRE(runner && ((images && scores) || !count),
            "scoring needs a runner, images and room for scores");
    const size_t pixels = shape_values(runner->plan.maps[0].shape);
    const size_t outputs = runner->plan.maps[runner->plan.count].shape.channels;
    TRY(runner_allocate_ends(runner));
    for (size_t first = 0; first < count; first += runner->capacity) {
        const size_t part = part_size(runner, count - first);
        TRY(check_images(images, first, part, pixels));
        TRY(slice_write(runner->images, images + first * pixels, part * pixels));
        TRY(tc_runner_enqueue(runner, runner->images.buffer, part,
                              (tc_buffer *)runner->scores.buffer));
        TRY(slice_read(runner->scores, scores + first * outputs, part * outputs));
    }
    return TC_OK;
}
