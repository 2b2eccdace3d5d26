/* A sequence of launches, recorded once and replayed. Values that change between replays live in
 * buffers. Launches that share no buffer but to read it may run side by side. */
#ifndef TERCET_DEVICE_SEQUENCE_H
#define TERCET_DEVICE_SEQUENCE_H

#include "device/device.h"

typedef struct Grid {
    const Variant *variant;
    int groups;
    int scratch_floats; /* for each group */
} Grid;

typedef struct Launch {
    const Kernel *kernel;
    Grid grid;
    int gangs;
    Slice slices[KERNEL_MOST_BUFFERS]; /* one that the launch does not touch may be empty */
    _Alignas(8) unsigned char args[KERNEL_MOST_ARGS_BYTES];
} Launch;

/* Starts as {.device = device}. A failure to add is kept, and returned by sequence_run. */
typedef struct Sequence {
    tc_device *device;
    Launch *launches;
    int count, capacity;
    tc_status status;
    void *recording;
} Sequence;

/* LAUNCH(sequence, kernel's name, grid, args, .buffer = slice, ...) */
#define LAUNCH_SLICE(type, name) Slice name;
#define LAUNCH(sequence, name, grid, args, ...)                                                    \
    do {                                                                                           \
        const name##_args *const args_ = &(args);                                                  \
        const union {                                                                              \
            struct {                                                                               \
                name##_BUFFERS(LAUNCH_SLICE, LAUNCH_SLICE)                                         \
            } named;                                                                               \
            Slice all[KERNEL_MOST_BUFFERS];                                                        \
        } slices_ = {{__VA_ARGS__}};                                                               \
        sequence_add(sequence, &name##_kernel, grid, slices_.all, args_);                          \
    } while (0)

void sequence_add(Sequence *sequence, const Kernel *kernel, Grid grid, const Slice *slices,
                  const void *args);

/* Records the sequence if this is its first run, and replays it without waiting. */
tc_status sequence_run(Sequence *sequence);

/* Leaves the sequence empty, holding nothing, and ready for new launches. */
void sequence_clear(Sequence *sequence);

/* Runs the sequence and clears it. */
tc_status sequence_run_once(Sequence *sequence);

/* Whether `later` has to wait for `earlier`. */
bool launches_conflict(const Launch *earlier, const Launch *later);

#endif
