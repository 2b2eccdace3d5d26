/* Matrix products and transpositions. */
#ifndef TERCET_OPS_MATRIX_H
#define TERCET_OPS_MATRIX_H

#include "ops/maps.h"

/* Row-major, with `pitch` floats from one row to the next. */
typedef struct Matrix {
    Slice slice;
    int pitch;
} Matrix;

/* C = clamp(alpha A B + beta C + bias), where A is rows x depth and B is depth x columns. */
typedef struct Product {
    int rows, columns, depth;
    Matrix a, b, c;
    bool a_is_transposed, b_is_transposed;
    bool scales; /* by alpha, which is otherwise 1 */
    float alpha, beta;
    Slice bias; /* a row, or empty */
    Clamp clamp;
    /* How many rows to choose the order of the sums for, so that a job gives the same result
     * however it is split. 0 means `rows`. */
    int usual_rows;
} Product;

void matrix_add_product(Sequence *sequence, const Product *given);

/* Adds up the rows, which start at multiples of 4 floats and can be read as whole vectors. */
void matrix_add_row_sum(Sequence *sequence, Matrix matrix, int rows, int columns, Slice sum);

/* Transposes each of a stack of matrices, and stacks the results in the opposite order. */
void matrix_add_reversed_transpose(Sequence *sequence, Matrix in, int matrices, int rows,
                                   int columns, Matrix out);

#endif
