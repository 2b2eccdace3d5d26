/* Defines NAME_kernel from a kernel's signature and built code. Only generated files use this. */
#ifndef TERCET_DEVICE_KERNEL_DEFINE_H
#define TERCET_DEVICE_KERNEL_DEFINE_H

#include "device/kernel.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define EMBED(symbol, path)                                                                        \
    extern const char(symbol)[] HIDDEN;                                                            \
    __asm__(".pushsection .rodata." #symbol ", \"a\"\n.balign 16\n" #symbol ":\n.incbin \"" path   \
            "\"\n.byte 0\n"                                                                        \
            ".popsection");

#define DECLARE_LEVEL(name, level, ...) extern const SimdEntry SIMD_ENTRIES(name, level)[] HIDDEN;
#define LIST_LEVEL(name, level, ...) SIMD_ENTRIES(name, level),
#define LIST_READ(type, name) false,
#define LIST_WRITE(type, name) true,
#define LIST_VARIANT(label, targets, gangs, ...)                                                   \
    {#label, targets, gangs, #__VA_ARGS__, &(const VariantValues){__VA_ARGS__}},

#define KERNEL_DEFINE(name, opencl_path, cuda_path)                                                \
    EMBED(name##_opencl, opencl_path)                                                              \
    EMBED(name##_cuda, cuda_path)                                                                  \
    SIMD_LEVELS(DECLARE_LEVEL, name)                                                               \
    typedef name##_variant VariantValues;                                                          \
    static const SimdEntry *const levels[] = {SIMD_LEVELS(LIST_LEVEL, name)};                      \
    static const bool writes[] = {name##_BUFFERS(LIST_READ, LIST_WRITE)};                          \
    static const Variant variants[] = {name##_VARIANTS(LIST_VARIANT)};                             \
    _Static_assert(LENGTH(writes) <= KERNEL_MOST_BUFFERS, "too many buffers");                     \
    _Static_assert(sizeof(name##_args) <= KERNEL_MOST_ARGS_BYTES, "too many arguments");           \
    const Kernel name##_kernel = {#name,  sizeof(name##_args), LENGTH(writes),                     \
                                  writes, LENGTH(variants),    variants,                           \
                                  levels, name##_opencl,       name##_cuda};

#endif
