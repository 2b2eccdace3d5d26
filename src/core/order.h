/* Comparisons for qsort. */
#ifndef TERCET_CORE_ORDER_H
#define TERCET_CORE_ORDER_H

static inline int by_rising_float(const void *left, const void *right) {
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

#endif
