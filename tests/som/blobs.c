#include "blobs.h"

#include <criterion/criterion.h>

#include "core/random.h"
#include "support/scratch.h"

void blobs_draw(Blobs *blobs, float origin, uint64_t seed) {
    static const char *const names[BLOB_CLASSES] = {"a", "b", "c", "d"};
    Random random;
    random_seed(&random, seed);
    for (int row = 0; row < BLOB_ROWS; row++) {
        const int corner = blobs->classes[row] = row * BLOB_CLASSES / BLOB_ROWS;
        for (int column = 0; column < BLOB_COLUMNS; column++)
            blobs->values[row][column] =
                origin + (float)(10 * (corner >> column & 1)) + random_between(&random, -1, 1);
    }
    blobs->rows = (tc_rows){.count = BLOB_ROWS, .columns = BLOB_COLUMNS, .values = *blobs->values};
    blobs->labels = (tc_labels){blobs->classes, names, BLOB_CLASSES};
}

tc_device *open_processor(int threads, uint64_t memory) {
    tc_device *device;
    ASSERT_OK(tc_device_open(
        &(tc_device_options){.id = "simd", .threads = threads, .memory = memory}, &device));
    return device;
}
