/* tutorials.c: references for tutorials.blk. */
#include "harness.h"
#include "tutorials_kernels.h"

#include "matrices.h"

static void show_vector(void)
{
    Array *x = filled(FP32, 5, 1);
    LAUNCH(show_vector_launch(NULL, grid_of(1, 1, 1), x->device));
    CHECK(printed("[0 1 2 3 4 5 6 7]\n[1. 1. 1. 1. 1. 0. 0. 0.]\n"));
}

static void show_matrix(void)
{
    LAUNCH(show_matrix_launch(NULL, grid_of(1, 1, 1)));
    CHECK(printed("[[ 0  1  2  3]\n [ 8  9 10 11]]\n"));
    CHECK(printed("100% of \"%s\" [[ True  True  True False]\n [False False False False]]\n"));
}

static void show_each(void)
{
    Array *x = listed(FP32, 10, (const double[]){1, 2, 3, 4, 0.5, 1.5, 2.5, 3.5, 7, 8});
    LAUNCH(show_each_launch(NULL, grid_of(3, 1, 1), x->device));
    CHECK(printed("label 0 [1. 2. 3. 4.]\n"));
    CHECK(printed("label 1 [0.5 1.5 2.5 3.5]\n"));
    CHECK(printed("label 2 [7. 8. 0. 0.]\n"));
}

static void fill(void)
{
    Array *z = output(FP32, 12);
    for (int i = 0; i < 5; i++)
        want(z, i, 10);
    LAUNCH(fill_launch(NULL, grid_of(1, 1, 1), z->device));
}

static void dropout(void)
{
    Array *x = input(FP32, 200), *keep = uniform(FP32, 200, 0, 1), *z = output(FP32, 200);
    for (int i = 0; i < 200; i++)
        want(z, i, at(keep, i) > 0.75 ? 4 * at(x, i) : 0);
    tolerate(z, 3e-7);
    LAUNCH(dropout_launch(NULL, grid_of(2, 1, 1), x->device, keep->device, z->device, 200, 0.75F));
}

static void matmul(void)
{
    const Matrix a = matrix(FP32, 32, 64, BY_ROWS, 0), b = matrix(FP32, 64, 48, BY_ROWS, 0);
    const Matrix c = matrix(FP32, 32, 48, BY_ROWS, 0);
    want_product(c, a, b);
    LAUNCH(matmul_launch(NULL, grid_of(2, 3, 1), a.array->device, b.array->device, c.array->device, 32, 48, 64, 64, 1,
                         48, 1, 48, 1));
}

TESTS(show_vector, show_matrix, show_each, fill, dropout, matmul)
