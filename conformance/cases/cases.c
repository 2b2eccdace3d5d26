#include "cases/cases.h"

#include "core/memory.h"

extern const Case ARITHMETIC_CASES[];
extern const Case MEMORY_CASES[];
extern const Case MATRIX_CASES[];
extern const Case CONVOLUTION_CASES[];
extern const Case LAYER_CASES[];
extern const Case LEARNING_CASES[];
extern const Case NET_CASES[];
extern const Case NARROW_CASES[];
extern const Case SGD_CASES[];
extern const Case NEAREST_CASES[];
extern const Case KOHONEN_CASES[];
extern const Case PLANE_CASES[];
extern const Case LDNN_CASES[];
extern const Case FIRINGS_CASES[];
extern const Case FAULT_CASES[];

// clang-format off
static const Case *const TABLES[] = {
    ARITHMETIC_CASES,
    MEMORY_CASES,
    MATRIX_CASES,
    CONVOLUTION_CASES,
    LAYER_CASES,
    LEARNING_CASES,
    NET_CASES,
    NARROW_CASES,
    SGD_CASES,
    NEAREST_CASES,
    KOHONEN_CASES,
    PLANE_CASES,
    LDNN_CASES,
    FIRINGS_CASES,
    FAULT_CASES,
};
// clang-format on

const Case *case_at(int index) {
    for (size_t table = 0; table < COUNT_OF(TABLES); table++)
        for (const Case *test = TABLES[table]; test->name; test++)
            if (index-- == 0)
                return test;
    return NULL;
}
