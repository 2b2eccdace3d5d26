#include "reference/matrix.h"

static double *element(Strided matrix, size_t row, size_t column) {
    return &matrix.values[row * matrix.row_step + column * matrix.column_step];
}

void reference_multiply(size_t rows, size_t columns, size_t depth, Strided a, Strided b,
                        Strided c) {
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < depth; k++)
            for (size_t column = 0; column < columns; column++)
                *element(c, row, column) += *element(a, row, k) * *element(b, k, column);
}
