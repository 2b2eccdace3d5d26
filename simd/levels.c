#include "simd/levels.h"

#include <string.h>

#include "core/memory.h"
#include "dialect/signature.h"
#include "simd/entry.h"

#if defined(__x86_64__)
/* The compiler's test also asks whether the system saves the wide registers. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

static bool has_avx512vnni(void) {
    return has_avx512() && __builtin_cpu_supports("avx512vnni");
}

#define has_sse2 has_portable
#elif defined(__aarch64__)
#include <sys/auxv.h>

static bool has_neondot(void) {
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}

#define has_neon has_portable
#elif defined(__arm__)
#include <sys/auxv.h>

static bool has_neon(void) {
    const unsigned long needed = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
    return (getauxval(AT_HWCAP) & needed) == needed;
}
#endif

static bool has_portable(void) {
    return true;
}

#define USABLE(context, name, ...)                                                                 \
    static bool can_use_##name(void) {                                                             \
        return strstr(" " BUILT_LEVELS " ", " " #name " ") && has_##name();                        \
    }
SIMD_LEVELS(USABLE, _)

#define DESCRIBE(context, name, lanes, target, bytes) {#name, lanes, target, bytes, can_use_##name},
const SimdLevel SIMD_LEVEL_TABLE[] = {SIMD_LEVELS(DESCRIBE, _)};
const int SIMD_LEVEL_COUNT = COUNT_OF(SIMD_LEVEL_TABLE);
