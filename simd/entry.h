/* How the SIMD backend calls a compiled kernel, and the levels that kernels are compiled for. */
#ifndef TERCET_SIMD_ENTRY_H
#define TERCET_SIMD_ENTRY_H

typedef struct SimdCall {
    void *const *buffers;
    const void *args;
    float *scratch;
    int groups;
} SimdCall;

typedef void (*SimdEntry)(const SimdCall *call, int group);

/* The table of one kernel's entries at one level, a variant each. */
#define SIMD_ENTRIES(name, level) SIMD_ENTRIES_JOINED(name, level)
#define SIMD_ENTRIES_JOINED(name, level) tc_##name##_##level

/* LEVEL(context, name, lanes, kind of target, how it multiplies bytes), best first.
 * cmake/SimdLevels.cmake has their flags. */
// clang-format off
#if defined(__x86_64__)
#define SIMD_NATIVE_LEVELS(LEVEL, context)                                                         \
    LEVEL(context, avx512vnni, 16, ON_CPU_32, BYTES_UNSIGNED)                                      \
    LEVEL(context, avx512, 16, ON_CPU_32, BYTES_WIDENED)                                           \
    LEVEL(context, avx2, 8, ON_CPU_16, BYTES_WIDENED)                                              \
    LEVEL(context, sse2, 4, ON_CPU_16, BYTES_WIDENED)
#elif defined(__aarch64__)
#define SIMD_NATIVE_LEVELS(LEVEL, context)                                                         \
    LEVEL(context, neondot, 4, ON_CPU_32, BYTES_SIGNED)                                            \
    LEVEL(context, neon, 4, ON_CPU_32, BYTES_WIDENED)
#elif defined(__arm__)
#define SIMD_NATIVE_LEVELS(LEVEL, context) LEVEL(context, neon, 4, ON_CPU_16, BYTES_WIDENED)
#else
#define SIMD_NATIVE_LEVELS(LEVEL, context)
#endif
// clang-format on
#define SIMD_LEVELS(LEVEL, context)                                                                \
    SIMD_NATIVE_LEVELS(LEVEL, context) LEVEL(context, portable, 4, ON_CPU_16, BYTES_WIDENED)

#endif
