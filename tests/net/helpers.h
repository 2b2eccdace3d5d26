#ifndef TERCET_TESTS_NET_HELPERS_H
#define TERCET_TESTS_NET_HELPERS_H

#include <criterion/criterion.h>
#include <math.h>

#include "core/memory.h"
#include "core/random.h"
#include "device/device.h"
#include "support/scratch.h"
#include "tercet/net.h"

static inline tc_device *open_processor(int threads, uint64_t largest_buffer) {
    tc_device *device;
    ASSERT_OK(device_open(&(tc_device_options){.id = "simd", .threads = threads},
                          &(Trial){.largest_buffer = largest_buffer}, &device));
    return device;
}

static inline tc_net *parse(tc_shape input, const char *layers) {
    tc_net *net;
    ASSERT_OK(tc_net_parse(input, layers, 7, &net));
    return net;
}

/* Freed with memory_free. */
static inline float *random_floats(size_t count) {
    Random random;
    float *values;
    random_seed(&random, 3);
    ASSERT_OK(ALLOCATE(values, count));
    for (size_t i = 0; i < count; i++)
        values[i] = random_between(&random, -1, 1);
    return values;
}

#endif
