/* occupancy.c: references for occupancy.blk. */
#include "matrices.h"
#include "occupancy_kernels.h"

enum { SIDE = 64 };

static void multiply(cudaError_t (*run)(cudaStream_t, const struct __half *, const struct __half *, float *), int depth)
{
    describe("depth %d", depth);
    const Matrix a = matrix(FP16, SIDE, depth, BY_ROWS, 0), b = matrix(FP16, depth, SIDE, BY_ROWS, 0);
    const Matrix c = {output(FP32, SIDE * SIDE), SIDE, SIDE, SIDE, 1};
    want_product(c, a, b);
    LAUNCH(run(NULL, a.array->device, b.array->device, c.array->device));
}

static void counted(void)
{
    multiply(few_trips_run, 64);
    multiply(many_trips_run, 256);
    multiply(two_warpgroups_run, 256);
}

static void computed(void)
{
    const int depth = 5 * SIDE;
    for (Order order = BY_ROWS; order <= BY_COLUMNS; order++) {
        const Matrix a = matrix(FP16, SIDE, depth, order, 0), last = matrix(FP16, SIDE, SIDE, BY_ROWS, 0);
        const Matrix b = matrix(FP16, depth, SIDE, BY_ROWS, 0);
        Array *c = output(FP32, SIDE * SIDE);
        for (int i = 0; i < c->count; i++)
            want(c, i, 2 * product_entry(a, b, i / SIDE, i % SIDE) + product_entry(last, b, i / SIDE, i % SIDE));
        LAUNCH(computed_run(NULL, a.array->device, b.array->device, last.array->device, c->device, depth, a.row_stride,
                            a.column_stride, last.row_stride, last.column_stride));
    }
}

TESTS(counted, computed)
