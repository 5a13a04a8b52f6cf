/* matrices.h: the reference for every test of tl.dot. */
#ifndef B2CU_TESTS_MATRICES_H
#define B2CU_TESTS_MATRICES_H

#include "harness.h"

typedef struct Matrix {
    Array *array;
    int rows, columns, row_stride, column_stride;
} Matrix;

typedef enum Order { BY_ROWS, BY_COLUMNS } Order;

/* Holds small integers, in the `padding` unused elements after each row or column too. */
static inline Matrix matrix(Element element, int rows, int columns, Order order, int padding)
{
    if (order == BY_ROWS)
        return (Matrix){input(element, rows * (columns + padding)), rows, columns, columns + padding, 1};
    return (Matrix){input(element, columns * (rows + padding)), rows, columns, 1, rows + padding};
}

static inline double entry(Matrix m, int row, int column)
{
    return at(m.array, row * m.row_stride + column * m.column_stride);
}

static inline double product_entry(Matrix a, Matrix b, int row, int column)
{
    double sum = 0;
    for (int k = 0; k < a.columns; k++)
        sum += entry(a, row, k) * entry(b, k, column);
    return sum;
}

static inline void want_entry(Matrix m, int row, int column, double value)
{
    want(m.array, row * m.row_stride + column * m.column_stride, value);
}

static inline void want_product(Matrix c, Matrix a, Matrix b)
{
    for (int row = 0; row < c.rows; row++)
        for (int column = 0; column < c.columns; column++)
            want_entry(c, row, column, product_entry(a, b, row, column));
}

#endif
