/* memory.c: references for memory.blk. */
#include "harness.h"
#include "memory_kernels.h"

static const int lengths[] = {0, 1, 7, 16, 255, 1024, 1031, 4100};

#define COPY_TEST(name, element)                                                                                       \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        for (int k = 0; k < COUNT_OF(lengths); k++) {                                                                  \
            const int n = lengths[k];                                                                                  \
            describe("n = %d", n);                                                                                     \
            Array *x = random_bits(element, n), *z = output(element, n);                                               \
            for (int i = 0; i < n; i++)                                                                                \
                want_integer(z, i, integer_at(x, i));                                                                  \
            LAUNCH(name##_run(NULL, x->device, z->device, n));                                                         \
        }                                                                                                              \
    }

COPY_TEST(copy_i8, I8)
COPY_TEST(copy_fp16, FP16)
COPY_TEST(copy_fp32, FP32)
COPY_TEST(copy_fp64, FP64)

static void window(void)
{
    static const int bounds[][2] = {{0, 1024}, {2, 5}, {3, 1021}, {8, 16}, {9, 9}, {500, 100}, {-5, 2000}};
    for (int k = 0; k < COUNT_OF(bounds); k++) {
        const int low = bounds[k][0], high = bounds[k][1];
        describe("from %d to %d", low, high);
        Array *x = input(FP16, 1024), *zeros = output(FP16, 1024), *others = output(FP16, 1024);
        Array *only = output(FP16, 1024);
        for (int i = 0; i < 1024; i++) {
            const bool inside = i >= low && i < high;
            want(zeros, i, inside ? at(x, i) : 0);
            want(others, i, inside ? at(x, i) : -i);
            if (inside)
                want(only, i, 7);
        }
        LAUNCH(window_run(NULL, x->device, zeros->device, others->device, only->device, low, high));
    }
}

static void strided_case(int m, int n, int x_row, int x_column, int z_row, int z_column)
{
    describe("%d x %d, strides %d %d %d %d", m, n, x_row, x_column, z_row, z_column);
    Array *x = uniform(FP32, (m - 1) * x_row + (n - 1) * x_column + 1, -1, 1);
    Array *z = output(FP32, (m - 1) * z_row + (n - 1) * z_column + 1);
    for (int row = 0; row < m; row++)
        for (int column = 0; column < n; column++)
            want(z, row * z_row + column * z_column, at(x, row * x_row + column * x_column));
    LAUNCH(strided_run(NULL, x->device, z->device, m, n, x_row, x_column, z_row, z_column));
}

static void strided(void)
{
    strided_case(32, 128, 128, 1, 128, 1);
    strided_case(21, 70, 72, 1, 80, 1);
    strided_case(21, 70, 70, 1, 71, 1);
    strided_case(20, 68, 68, 1, 1, 20);
    strided_case(20, 68, 1, 20, 1, 24);
    strided_case(17, 65, 200, 3, 130, 2);
    strided_case(5, 9, 0, 1, 9, 1);
    strided_case(5, 9, 1, 0, 9, 1);
}

static void reverse(void)
{
    for (int n = 2; n <= 512; n += 85) {
        Array *x = uniform(FP32, n, -1, 1), *z = output(FP32, n);
        for (int i = 0; i < n; i++)
            want(z, i, at(x, n - 1 - i));
        LAUNCH(reverse_run(NULL, x->device, z->device, n));
    }
}

static void gather_rows(void)
{
    Array *x = input(FP32, 10 * 16), *index = uniform(I64, 32, 0, 9), *keep = input(I1, 32);
    Array *z = output(FP32, 32 * 16), *positive = output(I1, 32 * 16);
    for (int i = 0; i < 32 * 16; i++) {
        const double value = integer_at(keep, i / 16) ? at(x, (int)at(index, i / 16) * 16 + i % 16) : 0.5;
        want(z, i, value);
        want(positive, i, value > 0);
    }
    LAUNCH(gather_rows_run(NULL, x->device, index->device, keep->device, z->device, positive->device));
}

static void walk(void)
{
    for (int step = 0; step <= 16; step += step < 4 ? 1 : 4) {
        describe("step %d", step);
        Array *x = input(FP16, 1024 + 2 * step), *z = output(FP16, 1024);
        for (int i = 0; i < 1024; i++)
            want(z, i, at(x, i) + at(x, i + step) + at(x, i + 2 * step));
        LAUNCH(walk_run(NULL, x->device, z->device, step, 3));
    }
}

static void choose_pointer(void)
{
    Array *x = random_bits(I32, 64), *z = output(U8, 256);
    for (int i = 0; i < 256; i++) {
        const int byte = i % 3 == 0 ? i : 255 - i;
        want_integer(z, i, integer_at(x, byte / 4) >> byte % 4 * 8);
    }
    LAUNCH(choose_pointer_run(NULL, x->device, z->device));
}

TESTS(copy_i8, copy_fp16, copy_fp32, copy_fp64, window, strided, reverse, gather_rows, walk, choose_pointer)
