/* The dialect in CUDA. A gang is eight threads of four lanes each, so that memory moves 16 bytes
 * a thread and every scalar that is loaded feeds four multiply-adds. */
#ifndef TERCET_CUDA_TARGET_H
#define TERCET_CUDA_TARGET_H

#define LANES 32
#define BUNCH 4
#define GANG_THREADS 8
#define GANGS ((int)(blockDim.x / GANG_THREADS))
#define GANG ((int)(threadIdx.x / GANG_THREADS))
#define FIRST_LANE ((int)(threadIdx.x % GANG_THREADS) * 4)

#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define restrict __restrict__
#define UNROLL_FULLY _Pragma("unroll")
#define NEVER_UNROLL _Pragma("unroll 1")
#define UNROLL_TWICE _Pragma("unroll 2")
#define UNROLL_DEPTH _Pragma("unroll 8")
#define UNROLL_FOR_LATENCY _Pragma("unroll 8")
#define group_barrier __syncthreads

typedef float4 vf;
typedef uint4 vi; /* unsigned, so that arithmetic wraps */
struct vm {
    bool x, y, z, w;
};

/* ---- Arithmetic ---- */

#define LANEWISE(Result, name, parameters, formula)                                                \
    FUNCTION Result name parameters {                                                              \
        return {formula(x), formula(y), formula(z), formula(w)};                                   \
    }

#define SPLAT(lane) a
#define SPLAT_UNSIGNED(lane) (unsigned)a
#define ADD(lane) (a.lane + b.lane)
#define SUBTRACT(lane) (a.lane - b.lane)
#define MULTIPLY(lane) (a.lane * b.lane)
#define DIVIDE(lane) (a.lane / b.lane)
#define MULTIPLY_ADD(lane) fmaf(a.lane, b.lane, c.lane)
#define ROOT(lane) sqrtf(a.lane)
#define MINIMUM(lane) fminf(a.lane, b.lane)
#define MAXIMUM(lane) fmaxf(a.lane, b.lane)
#define LESS(lane) (a.lane < b.lane)
#define LESS_SIGNED(lane) ((int)a.lane < (int)b.lane)
#define EQUAL(lane) (a.lane == b.lane)
#define SELECT(lane) (mask.lane ? a.lane : b.lane)
#define AND(lane) (a.lane & b.lane)
#define XOR(lane) (a.lane ^ b.lane)
#define SHIFT_LEFT(lane) (a.lane << bits)
#define SHIFT_RIGHT(lane) (a.lane >> bits)
#define TO_FLOAT(lane) (float)(int)a.lane
#define AS_FLOAT(lane) __uint_as_float(a.lane)
#define AS_UNSIGNED(lane) __float_as_uint(a.lane)
#define GATHER(lane) from[(int)index.lane]

LANEWISE(vf, vf_splat, (float a), SPLAT)
LANEWISE(vf, vf_add, (vf a, vf b), ADD)
LANEWISE(vf, vf_sub, (vf a, vf b), SUBTRACT)
LANEWISE(vf, vf_mul, (vf a, vf b), MULTIPLY)
LANEWISE(vf, vf_div, (vf a, vf b), DIVIDE)
LANEWISE(vf, vf_madd, (vf a, vf b, vf c), MULTIPLY_ADD)
LANEWISE(vf, vf_sqrt, (vf a), ROOT)
LANEWISE(vf, vf_min, (vf a, vf b), MINIMUM)
LANEWISE(vf, vf_max, (vf a, vf b), MAXIMUM)
LANEWISE(vm, vf_less, (vf a, vf b), LESS)
LANEWISE(vm, vf_equal, (vf a, vf b), EQUAL)
LANEWISE(vf, vf_select, (vm mask, vf a, vf b), SELECT)
LANEWISE(vf, vf_from_int, (vi a), TO_FLOAT)
LANEWISE(vf, vf_from_bits, (vi a), AS_FLOAT)
LANEWISE(vf, vf_gather, (const float *from, vi index), GATHER)
LANEWISE(vi, vi_splat, (int a), SPLAT_UNSIGNED)
LANEWISE(vi, vi_add, (vi a, vi b), ADD)
LANEWISE(vi, vi_sub, (vi a, vi b), SUBTRACT)
LANEWISE(vi, vi_mul, (vi a, vi b), MULTIPLY)
LANEWISE(vi, vi_and, (vi a, vi b), AND)
LANEWISE(vi, vi_xor, (vi a, vi b), XOR)
LANEWISE(vi, vi_shift_left, (vi a, int bits), SHIFT_LEFT)
LANEWISE(vi, vi_shift_right, (vi a, int bits), SHIFT_RIGHT)
LANEWISE(vm, vi_less, (vi a, vi b), LESS_SIGNED)
LANEWISE(vi, vi_select, (vm mask, vi a, vi b), SELECT)
LANEWISE(vi, vi_from_bits, (vf a), AS_UNSIGNED)

FUNCTION vi vi_lane() {
    return vi_add(vi_splat(FIRST_LANE), {0, 1, 2, 3});
}

/* ---- Memory ---- */

FUNCTION vf vf_load(const float *from) {
    return *(const vf *)(from + FIRST_LANE);
}

FUNCTION void vf_store(float *to, vf x) {
    *(vf *)(to + FIRST_LANE) = x;
}

#define vf_stream vf_store
#define streams_finish() ((void)0)
#define prefetch_line(address) ((void)0)
#define square_root sqrtf
#define vf_load_local vf_load
#define vf_store_local vf_store

FUNCTION vf load_up_to_four(const float *from, int count) {
    if (count >= 4 && (size_t)from % sizeof(vf) == 0)
        return *(const vf *)from;
    return {count > 0 ? from[0] : 0.F, count > 1 ? from[1] : 0.F, count > 2 ? from[2] : 0.F,
            count > 3 ? from[3] : 0.F};
}

FUNCTION vf vf_load_first(const float *from, int count) {
    return load_up_to_four(from + FIRST_LANE, count - FIRST_LANE);
}

FUNCTION void vf_store_first(float *to, vf x, int count) {
    if (count >= FIRST_LANE + 4 && (size_t)to % sizeof(vf) == 0)
        return vf_store(to, x);
    const float lanes[4] = {x.x, x.y, x.z, x.w};
    UNROLL_FULLY for (int lane = 0; lane < 4; lane++) {
        if (FIRST_LANE + lane < count)
            to[FIRST_LANE + lane] = lanes[lane];
    }
}

FUNCTION void vf_load_columns(vf columns[4], const float *from, int pitch) {
    vf rows[4];
    UNROLL_FULLY for (int row = 0; row < 4; row++) {
        rows[row] = load_up_to_four(from + (FIRST_LANE + row) * pitch, 4);
    }
    columns[0] = {rows[0].x, rows[1].x, rows[2].x, rows[3].x};
    columns[1] = {rows[0].y, rows[1].y, rows[2].y, rows[3].y};
    columns[2] = {rows[0].z, rows[1].z, rows[2].z, rows[3].z};
    columns[3] = {rows[0].w, rows[1].w, rows[2].w, rows[3].w};
}

FUNCTION void bunch_load(float to[BUNCH], const float *from) {
    const float4 four = *(const float4 *)from;
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}

#define bunch_load_local bunch_load
#define store_once(to, value) (FIRST_LANE == 0 ? (void)(*(to) = (value)) : (void)0)

#if __CUDA_ARCH__ >= 800
#define COPIES_IN_BACKGROUND
FUNCTION void vf_copy_first(float *to, const float *from, int count) {
    const int bytes = 4 * min(max(count - FIRST_LANE, 0), 4); /* zeros follow them */
    if (bytes % 16) { /* a memory checker takes part of 16 bytes for all of them */
        vf_store_local(to, vf_load_first(from, count));
        return;
    }
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(to + FIRST_LANE)),
                 "l"(from + FIRST_LANE), "r"(bytes));
}

FUNCTION void vf_copy(float *to, const float *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(to + FIRST_LANE)),
                 "l"(from + FIRST_LANE));
}

FUNCTION void copies_wait() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}
#endif

/* ---- Reductions ---- */

#define REDUCTION(name, combine)                                                                   \
    FUNCTION float name(vf x, float *exchange) {                                                   \
        float own = combine(combine(x.x, x.z), combine(x.y, x.w));                                 \
        UNROLL_FULLY for (int distance = GANG_THREADS / 2; distance > 0; distance /= 2) {          \
            own = combine(own, __shfl_xor_sync(~0U, own, distance));                               \
        }                                                                                          \
        return own;                                                                                \
    }
REDUCTION(vf_sum, __fadd_rn)
REDUCTION(vf_least, fminf)

/* ---- Entries: the build defines ENTRY_OF as ENTRY for one kernel ---- */

/* From sm_90 a graph starts a kernel while the one before still runs, which hides the cost of the
 * launch. Returns a zero for every address to depend on, so that no load moves above the wait. */
FUNCTION size_t wait_for_inputs() {
    size_t zero = 0;
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" : "+l"(zero)::"memory");
#endif
    return zero;
}

/* Room for 512 threads on a multiprocessor, which is 128 registers each. */
#define RESIDENT_GROUPS(gangs) ((gangs) < 8 ? 8 : (gangs) < 64 ? 64 / (gangs) : 1)

#define ENTRY_ARGUMENT(type, name) name + zero,
#define ENTRY(name, label, targets, gangs, ...)                                                    \
    extern "C" __global__ void __launch_bounds__((gangs)*GANG_THREADS, RESIDENT_GROUPS(gangs))     \
        name##_##label(name##_BUFFERS(KERNEL_READS, KERNEL_WRITES) const name##_args args) {       \
        extern __shared__ float4 scratch[];                                                        \
        const size_t zero = wait_for_inputs();                                                     \
        if constexpr (((targets)&ON_GPU) != 0)                                                     \
            name##_body(name##_BUFFERS(ENTRY_ARGUMENT, ENTRY_ARGUMENT) args, {__VA_ARGS__},        \
                        (float *)scratch, (int)blockIdx.x, (int)gridDim.x);                        \
    }
#define KERNEL_ENTRIES(name) name##_VARIANTS(ENTRY_OF)

#include "cuda/integers.h"

#include "dialect/dialect.h"

#include "dialect/bytes_in_words.h"

#endif
