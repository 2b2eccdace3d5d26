#include "net/sgd_block.h"

#include "core/memory.h"

enum {
    /* A processor's buffers are host memory, so a larger block is not held twice. */
    MOST_FLOATS_HELD_TWICE = 64 << 20,
    BAND_FLOATS = 3300 << 10, /* stays in the last cache from its copy to its products */
    BAND_UNIT = 384,          /* the depth that a processor's product takes at a time */
    GRAM_STRIPE = 128
};

static tc_device *device_of(const SgdBlock *block) {
    return block->weights.slice.buffer->device;
}

static Matrix part_of(Matrix matrix, size_t row, size_t column) {
    return (Matrix){slice_after(matrix.slice, row * matrix.pitch + column), matrix.pitch};
}

static int choose_band(const tc_device *device, const SgdBlock *block) {
    const uint64_t room = device_room_for_buffer(device) / 2 / sizeof(float);
    const uint64_t whole = (uint64_t)block->capacity * block->pixels;
    if (whole <= room && (device->info.is_gpu || whole <= MOST_FLOATS_HELD_TWICE))
        return block->pixels;
    const uint64_t floats = room < BAND_FLOATS ? room : BAND_FLOATS;
    const int band = larger((int)(floats / block->capacity), 1);
    return smaller(band > BAND_UNIT ? band - band % BAND_UNIT : band, block->pixels);
}

void sgd_block_allocate(Store *store, SgdBlock *block, const float *weights) {
    const tc_device *device = store->device;
    const size_t images = block->capacity;
    const int pitch = pitch_of(device, block->outputs);
    const int gram_pitch = pitch_of(device, block->capacity);
    block->weights = (Matrix){store_copy(store, weights, (size_t)block->pixels * block->outputs),
                              block->outputs};
    block->starts = (Matrix){store_floats(store, images * pitch), pitch};
    block->rows = (Matrix){store_floats(store, images * pitch), pitch};
    block->gram = (Matrix){store_floats(store, images * gram_pitch), gram_pitch};
    block->band_pixels = choose_band(device, block);
    /* An odd number of vectors, so that the images start on different sets of the cache. */
    block->band.pitch =
        (divide_up(block->band_pixels, device->traits.lanes) | 1) * device->traits.lanes;
    block->band.slice = store_floats(store, images * block->band.pitch);
    if (store->status == TC_OK)
        store->status = ALLOCATE(block->members, images);
    if (store->status == TC_OK)
        store->status = ALLOCATE(block->zeros, images * pitch);
}

void sgd_block_release(SgdBlock *block) {
    memory_free(block->members);
    memory_free(block->zeros);
}

static tc_status send_band(SgdBlock *block, int first, int pixels) {
    for (int i = 0; i < block->count && !block->band_is_current; i++)
        TRY(slice_write(part_of(block->band, i, 0).slice,
                        block->images + block->members[i] * block->pixels + first, pixels));
    block->band_is_current = pixels == block->pixels;
    return TC_OK;
}

/* A processor computes the lower triangle, in stripes. A GPU would not be kept busy by them. */
static int stripe_of(const SgdBlock *block) {
    return device_of(block)->traits.target == ON_GPU ? block->count : GRAM_STRIPE;
}

static void add_gram(Sequence *sequence, const SgdBlock *block, int pixels, float beta) {
    for (int top = 0; top < block->count; top += stripe_of(block)) {
        const int rows = smaller(stripe_of(block), block->count - top);
        matrix_add_product(sequence, &(Product){.rows = block->count - top,
                                                .columns = rows,
                                                .depth = pixels,
                                                .a = part_of(block->band, top, 0),
                                                .b = part_of(block->band, top, 0),
                                                .b_is_transposed = true,
                                                .c = part_of(block->gram, top, top),
                                                .beta = beta,
                                                .clamp = NO_CLAMP});
    }
}

static void add_mirroring(Sequence *sequence, const SgdBlock *block) {
    const int stripe = stripe_of(block);
    for (int top = 0; top + stripe < block->count; top += stripe)
        matrix_add_reversed_transpose(sequence, part_of(block->gram, top + stripe, top), 1,
                                      block->count - top - stripe, stripe,
                                      part_of(block->gram, top, top + stripe));
}

tc_status sgd_block_open(SgdBlock *block, const size_t *examples, int count, bool needs_gram) {
    Sequence sequence = {.device = device_of(block)};
    block->count = count;
    block->band_is_current = false;
    for (int i = 0; i < count; i++)
        block->members[i] = examples ? examples[i] : (size_t)i;

    for (int first = 0; first < block->pixels; first += block->band_pixels) {
        const int pixels = smaller(block->band_pixels, block->pixels - first);
        const float beta = first ? 1 : 0;
        TRY(send_band(block, first, pixels));
        matrix_add_product(&sequence, &(Product){.rows = count,
                                                 .columns = block->outputs,
                                                 .depth = pixels,
                                                 .a = block->band,
                                                 .b = part_of(block->weights, first, 0),
                                                 .c = block->starts,
                                                 .beta = beta,
                                                 .clamp = NO_CLAMP});
        if (needs_gram)
            add_gram(&sequence, block, pixels, beta);
        TRY(sequence_run_once(&sequence));
    }
    if (needs_gram)
        add_mirroring(&sequence, block);
    return sequence_run_once(&sequence);
}

tc_status sgd_block_fold(SgdBlock *block, bool goes_on) {
    Sequence sequence = {.device = device_of(block)};
    Product product = {.columns = block->outputs,
                       .depth = block->count,
                       .b = block->rows,
                       .beta = 1,
                       .clamp = NO_CLAMP};
    for (int first = 0; first < block->pixels; first += block->band_pixels) {
        product.rows = smaller(block->band_pixels, block->pixels - first);
        product.a = block->band;
        product.a_is_transposed = true;
        product.c = part_of(block->weights, first, 0);
        TRY(send_band(block, first, product.rows));
        matrix_add_product(&sequence, &product);
        TRY(sequence_run_once(&sequence));
    }
    if (goes_on) {
        product.rows = block->count;
        product.a = block->gram;
        product.a_is_transposed = false;
        product.c = block->starts;
        matrix_add_product(&sequence, &product);
        TRY(sequence_run_once(&sequence));
    }
    return slice_write(block->rows.slice, block->zeros, (size_t)block->count * block->rows.pitch);
}
