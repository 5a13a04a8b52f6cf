/* packing.c: references for packing.blk. The larger grids are packed, and no pack divides them. */
#include "harness.h"
#include "packing_kernels.h"

static void sum_rows(int rows, int width)
{
    describe("%d rows of %d", rows, width);
    Array *x = input(I32, rows * width), *z = output(I32, rows);
    for (int row = 0; row < rows; row++) {
        double sum = rows;
        for (int column = 0; column < width; column++)
            sum += at(x, row * width + column);
        if (row % 7 != 3)
            want(z, row, sum);
    }
    LAUNCH(row_sums_launch(NULL, grid_of(rows, 1, 1), x->device, z->device, width));
}

static void rows(void)
{
    sum_rows(9, 16);
    sum_rows(256 * 128 + 5, 13);
}

static void turn(void)
{
    enum { HEIGHT = 721, WIDTH = 750 };
    Array *x = input(I32, HEIGHT * WIDTH), *z = output(I32, HEIGHT * WIDTH);
    for (int i = 0; i < x->count; i++)
        want(z, i % WIDTH * HEIGHT + i / WIDTH, at(x, i));
    LAUNCH(turn_run(NULL, x->device, z->device, HEIGHT, WIDTH));
}

static void repeats(void)
{
    enum { ACROSS = 67, DOWN = 63 };
    Array *x = input(I32, 3 * 8), *z = output(I32, ACROSS * DOWN);
    for (int program = 0; program < z->count; program++) {
        double largest = -INFINITY;
        for (int i = 0; i < 8; i++) {
            double total = 0;
            for (int trip = 0; trip < program % 4; trip++)
                total += at(x, trip * 8 + i);
            largest = fmax(largest, total);
        }
        want(z, program, largest);
    }
    LAUNCH(repeats_launch(NULL, grid_of(ACROSS, DOWN, 1), x->device, z->device));
}

TESTS(rows, turn, repeats)
