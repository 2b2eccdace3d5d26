/* Pictures on the host to SOMGPU's vectors, through the device, a batch at a time. */
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "ops/kohonen.h"

enum {
    LONGEST_SIDE = 4096,
    BATCH_FLOATS = 1 << 22
};

static size_t pixels_of(const tc_glyph *glyph) {
    return (size_t)glyph->width * glyph->height;
}

static tc_status sample_batch(Store *store, const tc_glyph *glyphs, size_t count, int side,
                              float *vectors) {
    AUTO_FREE int *frames = NULL;
    TRY(ALLOCATE(frames, 3 * count));
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(frames + 3 * i, (int[]){(int)total, glyphs[i].width, glyphs[i].height},
               3 * sizeof(int));
        total += pixels_of(&glyphs[i]);
    }
    const Slice pixels = store_floats(store, total);
    const Slice places = store_floats(store, 3 * count);
    const Slice output = store_floats(store, count * side * side);
    TRY(store->status);
    TRY(slice_write(places, frames, 3 * count));
    for (size_t i = 0; i < count; i++)
        TRY(slice_write(slice_after(pixels, frames[3 * i]), glyphs[i].pixels,
                        pixels_of(&glyphs[i])));
    Sequence sequence = {.device = store->device};
    kohonen_add_glyphs(&sequence, pixels, places, (int)count, side, output);
    TRY(sequence_run_once(&sequence));
    return slice_read(output, vectors, count * side * side);
}

tc_status tc_glyphs_sample(tc_device *device, const tc_glyph *glyphs, size_t count, int side,
                           float *vectors) {
    REQUIRE(device && glyphs && vectors, "sampling needs a device, pictures and a place");
    REQUIRE(side > 0 && side <= TC_MAX_GLYPH_SIDE, "a glyph's side runs from 1 to %d, not %d",
            TC_MAX_GLYPH_SIDE, side);
    for (const tc_glyph *glyph = glyphs; glyph < glyphs + count; glyph++) {
        REQUIRE(glyph->pixels && glyph->width > 0 && glyph->height > 0 &&
                    glyph->width <= LONGEST_SIDE && glyph->height <= LONGEST_SIDE,
                "picture %td needs pixels, and sides from 1 to %d", glyph - glyphs, LONGEST_SIDE);
        if (!all_finite(glyph->pixels, pixels_of(glyph)))
            return FAIL(TC_BAD_DATA, "picture %td has a pixel that is not finite", glyph - glyphs);
    }
    const size_t cells = (size_t)side * side;
    const uint64_t room = device_room_for_buffer(device) / sizeof(float);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t floats = 0; end < count; end++) {
            floats += pixels_of(&glyphs[end]) + cells + 3;
            if (end > first && (floats > BATCH_FLOATS || floats > room))
                break;
        }
        Store store = {.device = device};
        const tc_status status =
            sample_batch(&store, glyphs + first, end - first, side, vectors + first * cells);
        store_release(&store);
        TRY(status);
    }
    return TC_OK;
}
