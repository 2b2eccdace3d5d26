/* The numbers that a 32-bit word can hold, each named by how many it does. */
#ifndef TERCET_DIALECT_FORMATS_H
#define TERCET_DIALECT_FORMATS_H

#define FORMAT_FLOAT 1
#define FORMAT_HALF 2
#define FORMAT_BYTE 4

#endif
