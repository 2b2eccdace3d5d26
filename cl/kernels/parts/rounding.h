/* Rows and nodes as 16-bit integers, about a centre. */
#ifndef TERCET_KERNELS_PARTS_ROUNDING_H
#define TERCET_KERNELS_PARTS_ROUNDING_H

/* Each is scaled to this length at most, so that x w - |w|^2 / 2 fits 32 bits. */
#define ROUNDED_LENGTH 32000.F

#endif
