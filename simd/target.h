/* The dialect in C. The build compiles each kernel once a level, naming it in SIMD_LEVEL and its
 * instruction set's header in SIMD_HEADER. A group is one gang, and a vector is one register. */
#ifndef TERCET_SIMD_TARGET_H
#define TERCET_SIMD_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "simd/entry.h"

#define GANGS 1
#define GANG 0
#define BUNCH 1
#define GLOBAL
#define LOCAL
#define NEVER_UNROLL
#define UNROLL_FOR_LATENCY
#define group_barrier() ((void)0)

#ifdef SIMD_KEEP_LOOPS /* sanitizers take minutes over unrolled code */
#define FUNCTION static inline
#define UNROLL_FULLY
#define UNROLL_TWICE
#define UNROLL_DEPTH
#else
#define FUNCTION static inline __attribute__((always_inline))
#define UNROLL_FULLY _Pragma("GCC unroll 36")
#define UNROLL_TWICE _Pragma("GCC unroll 2")
#define UNROLL_DEPTH _Pragma("GCC unroll 4")
#endif

#include SIMD_HEADER

#define prefetch_line(address) __builtin_prefetch(address, 0, 2)
#define square_root __builtin_sqrtf
#define vf_load_local vf_load
#define vf_store_local vf_store
#define bunch_load(to, from) ((to)[0] = *(from))
#define bunch_load_local bunch_load
#define store_once(to, value) (*(to) = (value))

/* An instruction set's header defines vf_swap, which exchanges lanes that far apart. */
#define REDUCTION(name, combine)                                                                   \
    FUNCTION float name(vf x, const float *exchange) {                                             \
        UNROLL_FULLY for (int distance = LANES / 2; distance > 0; distance /= 2) {                 \
            x = combine(x, vf_swap(x, distance));                                                  \
        }                                                                                          \
        float first;                                                                               \
        memcpy(&first, &x, sizeof first);                                                          \
        return first;                                                                              \
    }
REDUCTION(vf_sum, vf_add)
REDUCTION(vf_least, vf_min)

FUNCTION vi vi_lane(void) {
    static const int lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vi lane;
    memcpy(&lane, lanes, sizeof lane);
    return lane;
}

#if LANES == 4
/* The 128-bit instruction sets have neither masked moves nor gathers. */
FUNCTION vf vf_load_first(const float *from, int count) {
    if (count >= LANES)
        return vf_load(from);
    const float lanes[LANES] = {count > 0 ? from[0] : 0, count > 1 ? from[1] : 0,
                                count > 2 ? from[2] : 0};
    return vf_load(lanes);
}

FUNCTION void vf_store_first(float *to, vf x, int count) {
    float lanes[LANES];
    vf_store(count >= LANES ? to : lanes, x);
    for (int lane = 0; count < LANES && lane < count; lane++)
        to[lane] = lanes[lane];
}

FUNCTION vf vf_gather(const float *from, vi index) {
    int at[LANES];
    memcpy(at, &index, sizeof at);
    const float lanes[LANES] = {from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
    return vf_load(lanes);
}
#endif

/* ---- Entries: the build defines ENTRY_OF as ENTRY for one kernel ---- */

#define ENTRY_MEMBER(type, name) type *name;
#define ENTRY_ARGUMENT(type, name) pointers.name,
#define ENTRY(name, label, targets, gangs, ...)                                                    \
    static void entry_##label(const SimdCall *call, int group) {                                   \
        struct {                                                                                   \
            name##_BUFFERS(ENTRY_MEMBER, ENTRY_MEMBER)                                             \
        } pointers;                                                                                \
        memcpy(&pointers, call->buffers, sizeof pointers);                                         \
        if ((targets)&TARGET)                                                                      \
            name##_body(name##_BUFFERS(ENTRY_ARGUMENT, ENTRY_ARGUMENT) *                           \
                            (const name##_args *)call->args,                                       \
                        (name##_variant){__VA_ARGS__}, call->scratch, group, call->groups);        \
    }
#define ENTRY_ADDRESS(label, ...) entry_##label,
#define KERNEL_ENTRIES(name)                                                                       \
    name##_VARIANTS(ENTRY_OF)                                                                      \
        const SimdEntry SIMD_ENTRIES(name, SIMD_LEVEL)[] = {name##_VARIANTS(ENTRY_ADDRESS)};

#include "simd/integers.h"

#include "dialect/dialect.h"

#include "simd/bytes.h"

#endif
