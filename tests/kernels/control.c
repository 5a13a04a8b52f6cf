/* control.c: references for control.blk. */
#include "control_kernels.h"
#include "harness.h"

static void loop_bounds(void)
{
    static const int cases[][3] = {{0, 0, 1}, {0, 1, 1}, {0, 10, 3}, {-7, 4, 2}, {5, 2, 1}, {3, 9, 100}, {-9, -2, 1}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const int start = cases[k][0], stop = cases[k][1], step = cases[k][2];
        describe("range(%d, %d, %d)", start, stop, step);
        int up = 0, down = 0;
        for (int i = start; i < stop; i += step)
            up = up * 3 + i;
        for (int i = stop; i > start; i -= 2)
            down = down * 3 + i;
        Array *z = output(I32, 2);
        want(z, 0, up);
        want(z, 1, down);
        LAUNCH(loop_bounds_run(NULL, z->device, start, stop, step));
    }
}

static void rotate(void)
{
    for (int count = 0; count <= 5; count++) {
        Array *x = input(I32, 128), *z = output(I32, 128);
        for (int i = 0; i < 128; i++) {
            double terms[8] = {at(x, i), i, 0};
            for (int k = 0; k < count; k++)
                terms[k + 3] = terms[k] + terms[k + 1];
            want(z, i, terms[count] + 100 * terms[count + 1] + 10000 * terms[count + 2]);
        }
        LAUNCH(rotate_run(NULL, x->device, z->device, count));
    }
}

static void collatz(void)
{
    Array *x = uniform(I32, 256, 1, 26), *z = output(I32, 256);
    for (int i = 0; i < 256; i++) {
        int steps = 0;
        for (int64_t value = integer_at(x, i); value > 1; steps++)
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        want(z, i, steps);
    }
    LAUNCH(collatz_run(NULL, x->device, z->device));
}

static void branches(void)
{
    Array *x = input(FP32, 5 * 256), *y = input(FP32, 5 * 256), *z = output(FP32, 5 * 256);
    Array *modes = listed(I32, 5, (const double[]){0, 1, 2, 3, 4});
    put(x, 3 * 256 + 200, 9);
    double sum = 0;
    for (int i = 0; i < 256; i++)
        sum += at(y, 512 + i);
    for (int i = 0; i < 256; i++) {
        want(z, 256 + i, 2 * at(x, 256 + i));
        want(z, 512 + i, at(y, 512 + i) - sum);
        want(z, 768 + i, 9 * at(x, 768 + i));
        want(z, 1024 + i, at(y, 1024 + i));
    }
    LAUNCH(branches_run(NULL, x->device, y->device, modes->device, z->device));
}

static void triangle(void)
{
    Array *x = input(FP32, 6 * 64), *z = output(FP32, 12 * 64);
    for (int i = 0; i < 6 * 64; i++) {
        const int row = i / 64, column = i % 64;
        double total = 0;
        for (int earlier = 0; earlier < row; earlier++)
            total += (row + earlier) % 3 != 0 ? at(x, earlier * 64 + column) : 0;
        want(z, row * 128 + column, total);
        want(z, row * 128 + 64 + column, -total);
    }
    LAUNCH(triangle_run(NULL, x->device, z->device, 6));
}

static void guarded_load(void)
{
    for (int k = 0; k < 3; k++) {
        const bool is_present = k != 0;
        const int count = k == 1 ? 0 : 2;
        Array *x = input(FP32, 128), *z = output(FP32, 128);
        for (int i = 0; i < 128; i++)
            want(z, i, count == 0 ? 1 : 4 + (is_present ? 6 * at(x, i) : 0));
        LAUNCH(guarded_load_run(NULL, k == 2 ? x->device : NULL, z->device, is_present, count));
    }
}

TESTS(loop_bounds, rotate, collatz, branches, triangle, guarded_load)
