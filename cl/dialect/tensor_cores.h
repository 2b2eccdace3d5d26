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
    GLOBAL const int *own = from + 2 * THREAD_IN_FOUR * pitch + 4 * item;
    const WindowWeights weights = {{*(GLOBAL const vi *)own, *(GLOBAL const vi *)(own + pitch)}};
    return weights;
}

/* The order of the depth is free, so a thread takes two neighbouring words. */
FUNCTION WindowPixels window_load_pixels(GLOBAL const int *upper, GLOBAL const int *lower,
                                         ptrdiff_t across, const bool is_aligned) {
    const int own = (IS_RIGHT_COLUMN ? (int)across : 0) + 2 * THREAD_IN_FOUR;
    WindowPixels pixels;
    UNROLLED (row, 2) {
        GLOBAL const unsigned *words = (GLOBAL const unsigned *)(row ? lower : upper) + own;
        uint2 pair;
        if (is_aligned)
            pair = *(GLOBAL const uint2 *)words;
        else
            pair.x = words[0], pair.y = words[1];
        pixels.words[row] = pair.x;
        pixels.words[2 + row] = pair.y;
    }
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

/* A thread's sums in one row of the window: for its own lanes, or for those of its partner. */
FUNCTION vi window_part(Window window, int row, bool is_own) {
    const int part = 2 * row;
    const bool is_second = IS_RIGHT_COLUMN == is_own;
    vi sums;
    sums.x = is_second ? window.sums[0][part + 1] : window.sums[0][part];
    sums.y = is_second ? window.sums[1][part + 1] : window.sums[1][part];
    sums.z = is_second ? window.sums[2][part + 1] : window.sums[2][part];
    sums.w = is_second ? window.sums[3][part + 1] : window.sums[3][part];
    return sums;
}

FUNCTION unsigned word_from_partner(unsigned word) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, 4, 31, -1;" : "+r"(word));
    return word;
}

FUNCTION unsigned half_of(float x) {
    unsigned halves;
    __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(0.F), "f"(x));
    return halves;
}

#define EACH_WORD(name, Vector, each)                                                              \
    FUNCTION vi name(Vector all) {                                                                 \
        vi result;                                                                                 \
        result.x = each(all.x), result.y = each(all.y);                                            \
        result.z = each(all.z), result.w = each(all.w);                                            \
        return result;                                                                             \
    }
EACH_WORD(from_partner, vi, word_from_partner)
EACH_WORD(vi_half_of, vf, half_of)

FUNCTION void window_unpack(vi places[4], Window window) {
    UNROLLED (row, 2) {
        const vi own = window_part(window, row, true);
        const vi other = from_partner(window_part(window, row, false));
        places[2 * row] = IS_RIGHT_COLUMN ? other : own;
        places[2 * row + 1] = IS_RIGHT_COLUMN ? own : other;
    }
}

FUNCTION vi window_largest(Window window, const int format) {
    const vi own = larger_sum(window_part(window, 0, true), window_part(window, 1, true), format);
    const vi other =
        larger_sum(window_part(window, 0, false), window_part(window, 1, false), format);
    return larger_sum(own, from_partner(other), format);
}

#endif
