#include "cases/cases.h"

#include "core/memory.h"

extern const Case ARITHMETIC_CASES[], MEMORY_CASES[], MATRIX_CASES[], CONVOLUTION_CASES[],
    LAYER_CASES[], LEARNING_CASES[], NET_CASES[], NEAREST_CASES[], FAULT_CASES[];

const Case *case_at(int index) {
    static const Case *const TABLES[] = {ARITHMETIC_CASES,  MEMORY_CASES,  MATRIX_CASES,
                                         CONVOLUTION_CASES, LAYER_CASES,   LEARNING_CASES,
                                         NET_CASES,         NEAREST_CASES, FAULT_CASES};
    for (size_t table = 0; table < COUNT_OF(TABLES); table++)
        for (const Case *test = TABLES[table]; test->name; test++)
            if (index-- == 0)
                return test;
    return NULL;
}
