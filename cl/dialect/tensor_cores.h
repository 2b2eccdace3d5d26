/* The tile primitive of dialect/narrow.h on NVIDIA's tensor cores, in PTX for CUDA and OpenCL
 * alike.
 *
 * An mma is 16 pixels x 8 words x 8 channels over a warp of four gangs. Its thread 4 g + t gives
 * rows g and g + 8, which are in its own gang's window, and gets their columns 2 t and 2 t + 1.
 * Four of them make a vector of channels, dealt out so that a thread ends with the lanes of items t
 * and t + 4 for one column of the window. One exchange then gives each item its own lanes for both
 * columns. */
#ifndef TERCET_DIALECT_TENSOR_CORES_H
#define TERCET_DIALECT_TENSOR_CORES_H

#define DOT_WORDS 8

typedef struct {
    unsigned sums[4][4]; /* by mma, then row of the window and half of the vector */
} Window;

typedef struct {
    unsigned words[4];
} WindowPixels;

typedef struct {
    vi halves[2]; /* of the depth; a word for each mma */
} WindowWeights;

#define THREAD_IN_FOUR (FIRST_LANE / 4 % 4)
#define IS_RIGHT_COLUMN (FIRST_LANE >= 16)

FUNCTION Window window_zero(void) {
    const Window window = {{{0}}};
    return window;
}

FUNCTION WindowWeights window_load_weights(GLOBAL const int *from, int pitch) {
    const int item = GANG % 4 + 4 * IS_RIGHT_COLUMN;
    GLOBAL const int *own = from + THREAD_IN_FOUR * pitch + 4 * item;
    const WindowWeights weights = {
        {*(GLOBAL const vi *)own, *(GLOBAL const vi *)(own + 4 * pitch)}};
    return weights;
}

FUNCTION WindowPixels window_load_pixels(GLOBAL const int *upper, GLOBAL const int *lower,
                                         ptrdiff_t across) {
    const int own = (IS_RIGHT_COLUMN ? (int)across : 0) + THREAD_IN_FOUR;
    GLOBAL const unsigned *rows[2] = {(GLOBAL const unsigned *)upper + own,
                                      (GLOBAL const unsigned *)lower + own};
    const WindowPixels pixels = {{rows[0][0], rows[1][0], rows[0][4], rows[1][4]}};
    return pixels;
}

FUNCTION unsigned word_of(vi four, int index) {
    return index == 0 ? four.x : index == 1 ? four.y : index == 2 ? four.z : four.w;
}

#define MMA(instruction)                                                                           \
    __asm__ volatile("mma.sync.aligned." instruction                                               \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"            \
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                              \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(near), "r"(far))

FUNCTION Window window_add(Window window, WindowPixels pixels, WindowWeights weights,
                           const int format) {
    UNROLLED (i, 4) {
        unsigned *d = window.sums[i];
        const unsigned *a = pixels.words;
        const unsigned near = word_of(weights.halves[0], i);
        const unsigned far = word_of(weights.halves[1], i);
        if (format == FORMAT_BYTE)
            MMA("m16n8k32.row.col.s32.u8.s8.s32");
        else
            MMA("m16n8k16.row.col.f32.f16.f16.f32");
    }
    return window;
}

/* The two columns come in either order, which a maximum does not mind; `is_sorted` asks for theirs.
 */
FUNCTION void window_unpack(vi places[4], Window window, const bool is_sorted) {
    UNROLLED (row, 2) {
        unsigned columns[2][4];
        UNROLLED (i, 4) {
            const unsigned first = window.sums[i][2 * row];
            const unsigned second = window.sums[i][2 * row + 1];
            const unsigned kept = IS_RIGHT_COLUMN ? second : first;
            unsigned swapped;
            __asm__ volatile("shfl.sync.bfly.b32 %0, %1, 4, 31, -1;"
                             : "=r"(swapped)
                             : "r"(IS_RIGHT_COLUMN ? first : second));
            columns[0][i] = is_sorted && IS_RIGHT_COLUMN ? swapped : kept;
            columns[1][i] = is_sorted && IS_RIGHT_COLUMN ? kept : swapped;
        }
        UNROLLED (column, 2) {
            vi *place = &places[2 * row + column];
            place->x = columns[column][0], place->y = columns[column][1];
            place->z = columns[column][2], place->w = columns[column][3];
        }
    }
}

#endif
