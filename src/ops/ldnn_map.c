#include "kernels/ldnn_map.h"

#include "core/memory.h"
#include "ops/ldnn.h"
#include "ops/maps.h"

enum {
    CPU_PATCHES_A_GROUP = 4
};

Slice ldnn_place_offsets(Store *store, const int *offsets, int inputs) {
    const Slice slice = store_floats(store, pitch_of(store->device, inputs));
    if (store->status == TC_OK)
        store->status = slice_write(slice, offsets, inputs);
    return slice;
}

static int tiles_of(Ldnn net, const ldnn_map_variant *tile) {
    return divide_up(divide_up(net.groups, tile->strands) * round_up(net.units, QUAD), tile->units);
}

static double map_cost(const tc_device *device, const Variant *variant, const void *net) {
    (void)device;
    const ldnn_map_variant *tile = variant->values;
    return tiles_of(*(const Ldnn *)net, tile) * (tile->units + 2.);
}

/* Spare units always say yes, and spare groups always no. */
static float packed_weight(Ldnn net, const float *weights, int input, int head, int group,
                           int unit) {
    if (group < net.groups && unit < net.units)
        return -weights[input * ldnn_unit_count(net) + (head * net.units + unit) * net.groups +
                        group];
    if (input < net.inputs - 1)
        return 0;
    return group < net.groups ? -LDNN_MOST_LOGIT : LDNN_MOST_LOGIT;
}

tc_status ldnn_map_pack(Store *store, const float *weights, LdnnMap *map) {
    const Ldnn net = map->net;
    map->variant = grid_choose(store->device, &ldnn_map_kernel, map_cost, &net);
    const ldnn_map_variant *tile = map->variant->values;
    const int tiles = tiles_of(net, tile);
    const int whole_units = round_up(net.units, QUAD);
    const size_t floats = (size_t)net.heads * tiles * net.inputs * tile->units * tile->strands;
    AUTO_FREE float *packed = NULL;
    TRY(ALLOCATE(packed, floats));
    float *next = packed;
    for (int t = 0; t < net.heads * tiles; t++)
        for (int input = 0; input < net.inputs; input++)
            for (int quad = 0; quad < tile->units; quad += QUAD) {
                const int place = t % tiles * tile->units + quad;
                for (int i = 0; i < tile->strands * QUAD; i++)
                    *next++ = packed_weight(net, weights, input, t / tiles,
                                            place / whole_units * tile->strands + i / QUAD,
                                            place % whole_units + i % QUAD);
            }
    map->weights = store_copy(store, packed, floats);
    return store->status;
}

void ldnn_add_map(Sequence *sequence, const LdnnMap *map, Planes planes, Planes out) {
    const Traits *traits = &sequence->device->traits;
    const ldnn_map_variant *tile = map->variant->values;
    const int patches =
        traits->target == ON_GPU ? map->variant->gangs / tile->strands : CPU_PATCHES_A_GROUP;
    const ldnn_map_args args = {.out = out.spacing,
                                .width = out.width,
                                .height = out.height,
                                .pitch = planes.spacing.pitch,
                                .across = divide_up(out.width, traits->lanes),
                                .down = divide_up(out.height, tile->rows),
                                .heads = map->net.heads,
                                .patches_a_group = patches,
                                .inputs = map->net.inputs,
                                .tiles = tiles_of(map->net, tile),
                                .quads_a_group = divide_up(map->net.units, QUAD),
                                .was_dropped = map->was_dropped};
    const Grid grid = {map->variant, divide_up(args.across * args.down * args.heads, patches),
                       patches * tile->strands * tile->rows * traits->lanes};
    LAUNCH(sequence, ldnn_map, grid, args, .offsets = map->offsets, .weights = map->weights,
           .planes = planes.slice, .output = out.slice);
}

int ldnn_sample_pitch(const tc_device *device, int inputs) {
    return pitch_of(device, inputs + 1);
}

void ldnn_add_sampling(Sequence *sequence, Sampling sampling, Planes tile, Pool pool) {
    const ldnn_sample_args args = {.spots = sampling.count,
                                   .level = sampling.level,
                                   .left = sampling.left,
                                   .top = sampling.top,
                                   .width = tile.width,
                                   .height = tile.height,
                                   .plane_pitch = tile.spacing.pitch,
                                   .inputs = pool.inputs,
                                   .pool_size = pool.size,
                                   .pool_pitch = ldnn_sample_pitch(sequence->device, pool.inputs)};
    LAUNCH(sequence, ldnn_sample,
           grid_spread(sequence->device, ldnn_sample_kernel.variants, args.spots), args,
           .spots = sampling.spots, .offsets = sampling.offsets, .planes = tile.slice,
           .pool = pool.slice);
}
