/* Matrix operations on a device, in true single precision. Each may return before its work is done,
 * and repeating the latest call costs least. */
#ifndef TERCET_OPS_H
#define TERCET_OPS_H

#include "tercet/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Floats in a buffer, row by row. A matrix spans fewer than 2^31 floats. */
typedef struct tc_matrix {
    tc_buffer *buffer;
    size_t rows, columns; /* as stored */
    size_t pitch;         /* floats from one row to the next; 0 means `columns` */
    size_t offset;        /* floats before the first */
    bool transposed;      /* stands for the transpose of what is stored */
} tc_matrix;

/* C = alpha A B + beta C. With a beta of 0, C is not read. C may share a buffer with A or B, but no
 * stretch of it. Each element is within depth + 3 roundings of the sum of its terms' magnitudes,
 * and the order of that sum depends only on the shapes and the kind of device. */
tc_status tc_matrix_multiply(float alpha, tc_matrix a, tc_matrix b, float beta, tc_matrix c);

/* Stores the transpose of `from` in `to`, which must not overlap it. Neither is `transposed`. */
tc_status tc_matrix_transpose(tc_matrix from, tc_matrix to);

#ifdef __cplusplus
}
#endif
#endif
