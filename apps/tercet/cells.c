#include "cells.h"

#include <math.h>

#include "common/output.h"
#include "core/memory.h"
#include "tercet/io.h"

enum {
    SIDE = 128,
    CELLS = 16
};

static tc_status save(const char *folder, const char *part, int number, const uint8_t *pixels) {
    AUTO_FREE char *own = memory_printf("%s/%s", folder, part);
    AUTO_FREE char *path = own ? memory_printf("%s/synthetic-%d.png", own, number) : NULL;
    if (!path)
        return TC_OUT_OF_MEMORY;
    TRY(output_make_folder(own));
    return tc_picture_write(
        path, &(tc_canvas){.pixel = TC_PIXEL_GREY8, .width = SIDE, .height = SIDE}, pixels);
}

/* A membrane runs where two centres are as near. Each cell has a nucleus that is just as dark. */
tc_status cells_draw(Random *random, const char *folder, int number) {
    float centres[CELLS][2];
    for (int i = 0; i < 2 * CELLS; i++)
        centres[i / 2][i % 2] = random_between(random, 0, SIDE);
    uint8_t picture[SIDE * SIDE];
    uint8_t mask[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float nearest = INFINITY;
            float second = INFINITY;
            for (int i = 0; i < CELLS; i++) {
                const float distance = hypotf((float)x - centres[i][0], (float)y - centres[i][1]);
                second = fminf(second, fmaxf(nearest, distance));
                nearest = fminf(nearest, distance);
            }
            const bool is_membrane = second - nearest < 3;
            const float shade = is_membrane || nearest < 4 ? 100 : 160;
            picture[y * SIDE + x] = (uint8_t)(shade + random_between(random, -70, 70));
            mask[y * SIDE + x] = is_membrane ? UINT8_MAX : 0;
        }
    TRY(save(folder, "images", number, picture));
    return save(folder, "labels", number, mask);
}
