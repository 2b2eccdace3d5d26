/* What a kernel's header says, once, for the host and for every target. For a kernel NAME:
 *
 *   NAME_args                      a struct of ints and floats, passed by value as `args`
 *   NAME_variant                   a struct of ints, constant in each build, seen as `variant`
 *   NAME_BUFFERS(READS, WRITES)    READS(type, name) or WRITES(type, name) for each pointer
 *   NAME_VARIANTS(VARIANT)         VARIANT(label, targets, gangs, fields of NAME_variant...)
 *   KERNEL_SIGNATURE(NAME)
 */
#ifndef TERCET_DIALECT_SIGNATURE_H
#define TERCET_DIALECT_SIGNATURE_H

/* The kinds of target that a variant is built for. */
#define ON_GPU 1
#define ON_CPU_32 2 /* with 32 vector registers */
#define ON_CPU_16 4
#define ON_CPU (ON_CPU_32 | ON_CPU_16)
#define ON_ANY (ON_GPU | ON_CPU)

/* For a kernel that has no compile-time parameters. */
typedef struct NoVariant {
    int unused;
} NoVariant;
#define ONLY_VARIANT(VARIANT) VARIANT(plain, ON_ANY, 16, 0)

#ifdef LANES
#define KERNEL_SIGNATURE(name)
#else
#define KERNEL_SIGNATURE(name) extern const struct tc_kernel name##_kernel;
#endif

#endif
