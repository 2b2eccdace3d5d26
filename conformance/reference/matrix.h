/* Matrix operations by their definitions. */
#ifndef TERCET_CONFORMANCE_REFERENCE_MATRIX_H
#define TERCET_CONFORMANCE_REFERENCE_MATRIX_H

#include <stddef.h>

typedef struct Strided {
    double *values;
    size_t row_step, column_step;
} Strided;

/* Adds A B to C, where A is rows x depth and B is depth x columns. */
void reference_multiply(size_t rows, size_t columns, size_t depth, Strided a, Strided b, Strided c);

#endif
