/* tiles.c: references for tiles.blk. */
#include "harness.h"
#include "tiles_kernels.h"

#include "matrices.h"

static void padded_window(void)
{
    static const int corners[][2] = {{0, 0}, {10, 16}, {-3, -5}, {2, 37}, {30, 0}};
    for (int k = 0; k < COUNT_OF(corners); k++) {
        const int top = corners[k][0], left = corners[k][1];
        describe("at %d, %d", top, left);
        const Matrix x = matrix(FP32, 20, 42, BY_ROWS, 6);
        Array *z = output(FP32, 1024);
        for (int i = 0; i < 512; i++) {
            const int row = top + i / 32, column = left + i % 32;
            const bool inside = row >= 0 && row < x.rows && column >= 0 && column < x.columns;
            want(z, i, inside ? entry(x, row, column) : 0);
            want(z, 512 + i, inside ? entry(x, row, column) : NAN);
        }
        LAUNCH(padded_window_run(NULL, x.array->device, z->device, x.rows, x.columns, x.row_stride, top, left));
    }
}

typedef cudaError_t Matmul(cudaStream_t, const struct __half *, const struct __half *, struct __half *, int, int, int,
                           int, int, int);

static void matmul(Matmul *kernel, int m, int n, int k, int padding, bool needs_alignment)
{
    describe("%d x %d x %d", m, n, k);
    const Matrix a = matrix(FP16, m, k, BY_ROWS, padding), b = matrix(FP16, k, n, BY_COLUMNS, padding);
    const Matrix c = matrix(FP16, m, n, BY_ROWS, padding);
    if (needs_alignment) {
        aligned(a.array);
        aligned(b.array);
        aligned(c.array);
    }
    want_product(c, a, b);
    LAUNCH(kernel(NULL, a.array->device, b.array->device, c.array->device, m, n, k, a.row_stride, b.column_stride,
                  c.row_stride));
}

static void pointer_matmul(void)
{
    matmul(pointer_matmul_run, 64, 32, 64, 0, false);
    matmul(pointer_matmul_run, 37, 43, 51, 5, false);
    matmul(pointer_matmul_run, 37, 43, 51, 0, false);
}

static void descriptor_matmul(void)
{
    matmul(descriptor_matmul_run, 64, 32, 64, 0, true);
    matmul(descriptor_matmul_run, 37, 43, 51, 5, true);
}

static void descriptor_3d(void)
{
    Array *x = aligned(uniform(FP32, 180, 1, 2)), *z = aligned(output(FP32, 64));
    for (int i = 0; i < 64; i++) {
        const int plane = 1 + i / 32, row = 2 + i / 8 % 4, column = 8 + i % 8;
        want(z, i, row < 5 && column < 12 ? at(x, plane * 60 + row * 12 + column) : 0);
    }
    LAUNCH(descriptor_3d_run(NULL, x->device, z->device));
}

TESTS(padded_window, pointer_matmul, descriptor_matmul, descriptor_3d)
