/* The dialect in OpenCL C 1.2, in both shapes. The backend defines LANES, and WIDTH: how many of
 * them one work-item holds. In the CPU shape that is all; in the GPU shape eight items hold four.
 */
#pragma OPENCL FP_CONTRACT OFF

#define FUNCTION static inline __attribute__((always_inline))
#define restrict /* Oclgrind cannot run it once inlined; the entry says it instead */
#define GLOBAL __global
#define LOCAL __local
#define UNROLL_DEPTH _Pragma("unroll 8")
#define UNROLL_TWICE _Pragma("unroll 2")

#if WIDTH == LANES
#define GANGS 1
#define GANG 0
#define FIRST_LANE 0
#define BUNCH 1
#define GROUP_SHAPE __attribute__((reqd_work_group_size(1, 1, 1)))
#define VECTOR_ALIGNMENT 4
#define group_barrier()
/* Plain "unroll" would be spent before inlining has made the count a constant. */
#define UNROLL_FULLY _Pragma("clang loop unroll(full)")
#define NEVER_UNROLL
#define UNROLL_FOR_LATENCY _Pragma("nounroll")
#else
#define GANGS ((int)get_local_size(0) / (LANES / WIDTH))
#define GANG ((int)(get_local_id(0) / (LANES / WIDTH)))
#define FIRST_LANE ((int)(get_local_id(0) % (LANES / WIDTH)) * WIDTH)
#define BUNCH 4
#define GROUP_SHAPE
#define VECTOR_ALIGNMENT 16
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define UNROLL_FULLY _Pragma("unroll")
#define NEVER_UNROLL _Pragma("unroll 1")
#define UNROLL_FOR_LATENCY _Pragma("unroll 8")
#endif

#define JOIN(name, width) name##width
#define EXPAND_AND_JOIN(name, width) JOIN(name, width)
#define WIDE(name) EXPAND_AND_JOIN(name, WIDTH)

/* An item's part of a vector, from a macro of the position of each lane or of each fourth. */
#define FOUR(at, first) at(first), at(first + 1), at(first + 2), at(first + 3)
#if WIDTH == 4
#define EACH_LANE(at) FOUR(at, 0)
#define EACH_FOURTH(at) at(0)
#elif WIDTH == 8
#define EACH_LANE(at) FOUR(at, 0), FOUR(at, 4)
#define EACH_FOURTH(at) at(0), at(1)
#else
#define EACH_LANE(at) FOUR(at, 0), FOUR(at, 4), FOUR(at, 8), FOUR(at, 12)
#define EACH_FOURTH(at) FOUR(at, 0)
#endif

typedef WIDE(float) vf;
typedef WIDE(uint) vi; /* unsigned, so that arithmetic wraps */
typedef WIDE(int) vm;

/* ---- Arithmetic ---- */

#define as_signed WIDE(as_int)
#define vf_splat(x) ((vf)(x))
#define vf_add(a, b) ((a) + (b))
#define vf_sub(a, b) ((a) - (b))
#define vf_mul(a, b) ((a) * (b))
#define vf_div(a, b) ((a) / (b))
#define vf_sqrt sqrt
#define square_root sqrt
#define vf_less(a, b) ((a) < (b))
#define vf_equal(a, b) ((a) == (b))
#define vf_from_int(x) WIDE(convert_float)(as_signed(x))
#define vf_from_bits WIDE(as_float)

#if defined(__SSE2__) && !defined(__FMA__)
#define vf_madd(a, b, c) ((a) * (b) + (c))
#else
#define vf_madd fma
#endif

#if WIDTH == LANES
#define vf_select(mask, chosen, other) ((mask) ? (chosen) : (other))

/* One instruction each, where fmin and fmax must also mind NaN. */
FUNCTION vf vf_min(vf a, vf b) {
    return a < b ? a : b;
}

FUNCTION vf vf_max(vf a, vf b) {
    return a > b ? a : b;
}
#else
#define vf_select(mask, chosen, other) select(other, chosen, mask) /* Oclgrind misreads ?: */
#define vf_min fmin
#define vf_max fmax
#endif

#define LANE_AT(lane) (uint)(FIRST_LANE + lane)
#define vi_lane() ((vi)(EACH_LANE(LANE_AT)))
#define vi_splat(x) ((vi)(uint)(x))
#define vi_add vf_add
#define vi_sub vf_sub
#define vi_mul vf_mul
#define vi_and(a, b) ((a) & (b))
#define vi_xor(a, b) ((a) ^ (b))
#define vi_shift_left(x, bits) ((x) << (bits))
#define vi_shift_right(x, bits) ((x) >> (bits))
#define vi_less(a, b) (as_signed(a) < as_signed(b))
#define vi_select vf_select
#define vi_from_bits WIDE(as_uint)

/* ---- Memory ---- */

typedef vf stored_vf __attribute__((aligned(VECTOR_ALIGNMENT)));
typedef float4 stored_four __attribute__((aligned(VECTOR_ALIGNMENT)));

#define vf_load(from) (*(GLOBAL const stored_vf *)((from) + FIRST_LANE))
#define vf_store(to, x) (*(GLOBAL stored_vf *)((to) + FIRST_LANE) = (x))
#define vf_load_local(from) (*(LOCAL const stored_vf *)((from) + FIRST_LANE))
#define vf_store_local(to, x) (*(LOCAL stored_vf *)((to) + FIRST_LANE) = (x))

#if WIDTH == LANES && defined(__SSE2__)
#define vf_stream(to, x) __builtin_nontemporal_store(x, (GLOBAL vf *)(to))
#define streams_finish __builtin_ia32_sfence
#else
#define vf_stream vf_store
#define streams_finish() ((void)0)
#endif

#if WIDTH == LANES && (defined(__SSE2__) || defined(__ARM_NEON))
#define prefetch_line(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define prefetch_line(address) ((void)0)
#endif

FUNCTION bool is_aligned(GLOBAL const float *address) {
    return VECTOR_ALIGNMENT == 4 || (size_t)address % VECTOR_ALIGNMENT == 0;
}

#if WIDTH == 16 && defined(__AVX512F__)
/* OpenCL has no masked moves, and clang makes a branch of every lane. */
#define first_lanes(count) (ushort)((1U << clamp(count, 0, LANES)) - 1)
#define vf_load_first(from, count)                                                                 \
    __builtin_ia32_loadups512_mask((const float *)(size_t)(from), (vf)0.F, first_lanes(count))
#define vf_store_first(to, x, count)                                                               \
    __builtin_ia32_storeups512_mask((float *)(size_t)(to), x, first_lanes(count))
#elif WIDTH == 8 && defined(__AVX2__)
#define first_lanes(count) (as_signed(vi_lane()) < (vm)(count))
#define vf_load_first(from, count)                                                                 \
    __builtin_ia32_maskloadps256((const vf *)(size_t)(from), first_lanes(count))
FUNCTION void vf_store_first(GLOBAL float *to, vf x, int count) {
    if (count >= LANES)
        vf_store(to, x);
    else
        __builtin_ia32_maskstoreps256((vf *)(size_t)to, first_lanes(count), x);
}
#else
FUNCTION vf vf_load_first(GLOBAL const float *from, int count) {
    if (count >= FIRST_LANE + WIDTH && is_aligned(from))
        return vf_load(from);
#define LOAD_AT(lane) (FIRST_LANE + lane < count ? from[FIRST_LANE + lane] : 0.F)
    return (vf)(EACH_LANE(LOAD_AT));
}

FUNCTION void vf_store_first(GLOBAL float *to, vf x, int count) {
    if (count >= FIRST_LANE + WIDTH && is_aligned(to)) {
        vf_store(to, x);
        return;
    }
    UNROLL_FULLY for (int lane = 0; lane < WIDTH; lane++) {
        if (FIRST_LANE + lane < count)
            to[FIRST_LANE + lane] = ((const float *)&x)[lane];
    }
}
#endif

FUNCTION vf vf_gather(GLOBAL const float *from, vi index) {
#define GATHER_AT(lane) from[((const int *)&index)[lane]]
    return (vf)(EACH_LANE(GATHER_AT));
}

FUNCTION float4 load_four(GLOBAL const float *from) {
    return is_aligned(from) ? *(GLOBAL const stored_four *)from : vload4(0, from);
}

FUNCTION void vf_load_columns(vf columns[4], GLOBAL const float *from, int pitch) {
    vf rows[4];
#define ROW_AT(row) load_four(from + (FIRST_LANE + part * (WIDTH / 4) + row) * pitch)
    UNROLL_FULLY for (int part = 0; part < 4; part++) {
        rows[part] = (vf)(EACH_FOURTH(ROW_AT));
    }
    const vf even[2] = {(vf)(rows[0].even, rows[1].even), (vf)(rows[2].even, rows[3].even)};
    const vf odd[2] = {(vf)(rows[0].odd, rows[1].odd), (vf)(rows[2].odd, rows[3].odd)};
    columns[0] = (vf)(even[0].even, even[1].even);
    columns[1] = (vf)(odd[0].even, odd[1].even);
    columns[2] = (vf)(even[0].odd, even[1].odd);
    columns[3] = (vf)(odd[0].odd, odd[1].odd);
}

#if BUNCH == 1
#define bunch_load(to, from) ((to)[0] = *(from))
#define bunch_load_local bunch_load
#else
FUNCTION void bunch_unpack(float to[BUNCH], float4 four) {
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}
#define bunch_load(to, from) bunch_unpack(to, *(GLOBAL const float4 *)(from))
#define bunch_load_local(to, from) bunch_unpack(to, *(LOCAL const float4 *)(from))
#endif

#define store_once(to, value) (FIRST_LANE == 0 ? (void)(*(to) = (value)) : (void)0)

#if NVIDIA_ARCHITECTURE >= 8 && WIDTH != LANES
#define COPIES_IN_BACKGROUND
FUNCTION void vf_copy_first(LOCAL float *to, GLOBAL const float *from, int count) {
    const int bytes = 4 * clamp(count - FIRST_LANE, 0, 4); /* zeros follow them */
    if (bytes % 16) { /* a memory checker takes part of 16 bytes for all of them */
        vf_store_local(to, vf_load_first(from, count));
        return;
    }
    __asm__ volatile(
        "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((uint)(size_t)(to + FIRST_LANE)),
        "l"(from + FIRST_LANE), "r"(bytes));
}

FUNCTION void vf_copy(LOCAL float *to, GLOBAL const float *from) {
    __asm__ volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)(to + FIRST_LANE)),
        "l"(from + FIRST_LANE));
}

#define copies_wait() __asm__ volatile("cp.async.wait_all;" ::: "memory")
#endif

/* ---- Reductions ---- */

#if WIDTH == LANES
#define share_among_items(own, exchange, combine) (own)
#else
/* OpenCL 1.2 has no sub-groups, so a gang's items meet in local memory. */
FUNCTION float8 exchange_items(float own, LOCAL float *exchange) {
    group_barrier();
    exchange[get_local_id(0)] = own;
    group_barrier();
    return vload8(GANG, exchange);
}
#define share_among_items(own, exchange, combine) combine##_8(exchange_items(own, exchange))
#endif

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define REDUCTION(name, combine)                                                                   \
    FUNCTION float name##_4(float4 x) {                                                            \
        const float2 pair = combine(x.lo, x.hi);                                                   \
        return combine(pair.x, pair.y);                                                            \
    }                                                                                              \
    FUNCTION float name##_8(float8 x) {                                                            \
        return name##_4(combine(x.lo, x.hi));                                                      \
    }                                                                                              \
    FUNCTION float name##_16(float16 x) {                                                          \
        return name##_8(combine(x.lo, x.hi));                                                      \
    }                                                                                              \
    FUNCTION float name(vf x, LOCAL float *exchange) {                                             \
        return share_among_items(WIDE(name##_)(x), exchange, name);                                \
    }
REDUCTION(vf_sum, vf_add)
REDUCTION(vf_least, LESSER)

#if WIDTH == 16 && defined(__AVX512DQ__)
#define vm_all(mask, exchange) (__builtin_ia32_cvtd2mask512(mask) == 0xffff)
#elif WIDTH == 8 && defined(__AVX2__)
#define vm_all(mask, exchange) (__builtin_ia32_movmskps256(as_float8(mask)) == 0xff)
#endif

/* ---- Entry: the backend appends one, and defines VARIANT_FIELDS ---- */

#define ENTRY_PARAMETER(type, name) GLOBAL char *__restrict name, const ulong name##_offset,
#define ENTRY_ARGUMENT(type, name) (GLOBAL type *)(name + name##_offset),
#define KERNEL_ENTRY(name)                                                                         \
    __kernel GROUP_SHAPE void entry(name##_BUFFERS(ENTRY_PARAMETER, ENTRY_PARAMETER)               \
                                        const name##_args args,                                    \
                                    LOCAL float4 *scratch) {                                       \
        const name##_variant variant = {VARIANT_FIELDS};                                           \
        name##_body(name##_BUFFERS(ENTRY_ARGUMENT, ENTRY_ARGUMENT) args, variant,                  \
                    (LOCAL float *)scratch, (int)get_group_id(0), (int)get_num_groups(0));         \
    }

#include "opencl/integers.h"

#include "dialect/dialect.h"

#include "opencl/bytes.h"
