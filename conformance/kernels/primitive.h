/* Applies one primitive of the dialect to `count` values of a, b and c, a whole number of vectors.
 * Integers travel as the bits of floats. */
#ifndef TERCET_KERNELS_PRIMITIVE_H
#define TERCET_KERNELS_PRIMITIVE_H

#include "dialect/signature.h"

// clang-format off
#define ARITHMETIC_PRIMITIVES(P)                                                                   \
    P(vf_add) P(vf_sub) P(vf_mul) P(vf_div) P(vf_madd) P(vf_sqrt) P(vf_min) P(vf_max) P(vf_abs)    \
    P(vf_less) P(vf_equal) P(vf_exp) P(vf_log) P(vf_tanh) P(vf_from_int) P(vf_random)              \
    P(vi_add) P(vi_sub) P(vi_mul) P(vi_and) P(vi_xor) P(vi_shift_left) P(vi_shift_right)           \
    P(vi_max) P(vi_dot_bytes) P(vi_dot_pairs) P(vi_dot_pair) P(vi_half_of) P(vf_from_half)                        \
    P(vi_less) P(vi_round) P(vi_lane)
#define MEMORY_PRIMITIVES(P)                                                                       \
    P(vf_load_first) P(vf_store_first) P(vf_gather) P(vf_load_columns) P(bunch_load)               \
    P(vi_store_bytes) P(vi_store_shorts) P(vf_copy_first) P(vf_stream)                             \
    P(group_barrier) P(vf_sum) P(vf_least) P(vm_all)
// clang-format on

#define PRIMITIVE_NAME(name) TEST_##name,
enum {
    ARITHMETIC_PRIMITIVES(PRIMITIVE_NAME) MEMORY_PRIMITIVES(PRIMITIVE_NAME)
};

#define TEST_PAIR 0x7ffe8001
#define TEST_SHIFT 7
#define TEST_KEY 12345

typedef struct {
    int primitive, count;
    int first; /* lanes, of a partial load or store */
    int pitch; /* between the rows of vf_load_columns */
} primitive_args;

typedef NoVariant primitive_variant;

#define primitive_BUFFERS(READS, WRITES)                                                           \
    READS(float, a) READS(float, b) READS(float, c) WRITES(float, output)
#define primitive_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(primitive)

#endif
