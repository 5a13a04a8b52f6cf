/* shortcuts.c: references for shortcuts.blk. */
#include "harness.h"
#include "shortcuts_kernels.h"

static double sum_of(const Array *array, int first, int count, int stride)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += at(array, first + i * stride);
    return sum;
}

static void few_trips(void)
{
    Array *x = input(FP32, 128), *z = output(FP32, 128);
    for (int i = 0; i < 64; i++) {
        want(z, i, (at(x, 64 + i) + 5) * 7);
        want(z, 64 + i, at(x, i) + 10);
    }
    LAUNCH(few_trips_run(NULL, x->device, z->device));
}

static void running_totals(void)
{
    for (int trips = 0; trips <= 3; trips += 3) {
        Array *x = input(FP32, 3 * 32 * 64), *z = output(FP32, 71);
        const double total = sum_of(x, 0, trips * 32 * 64, 1);
        double top = 3;
        for (int row = 0; row < trips * 32; row++)
            top = fmax(top, 4 * sum_of(x, row * 64, 64, 1));
        for (int column = 0; column < 64; column++)
            want(z, column, sum_of(x, column, trips * 32, 64));
        want(z, 64, total);
        want(z, 65, 1 + 2 * total);
        want(z, 66, 3 * total);
        want(z, 67, top);
        for (int trip = 0; trip < trips; trip++)
            want(z, 68 + trip, 3 * sum_of(x, 0, trip * 32 * 64, 1));
        LAUNCH(running_totals_run(NULL, x->device, z->device, trips));
    }
}

static void walking_store(void)
{
    for (int step = 224; step <= 256; step += 32) {
        Array *z = output(FP32, 5 * 256);
        for (int trip = 0; trip < 5; trip++)
            for (int i = 0; i < 256; i++)
                want(z, trip * step + i, trip);
        LAUNCH((step == 256 ? apart_run : overlapping_run)(NULL, z->device, 5));
    }
}

static void masked_again(void)
{
    Array *x = uniform(FP32, 100, 1, 2), *z = output(FP32, 384);
    for (int i = 0; i < 384; i++)
        want(z, i, i % 128 < (i < 256 ? 100 : 99) ? at(x, i % 128) : 0);
    LAUNCH(masked_again_run(NULL, x->device, z->device, 100));
}

static void gathered_rows(void)
{
    enum { ROWS = 37, COUNT = 300 };
    Array *table = input(FP32, ROWS * 64), *index = input(I32, COUNT), *weight = input(FP32, COUNT),
          *z = output(FP32, 64);
    for (int pick = 0; pick < COUNT; pick++)
        put_integer(index, pick, pick * pick % ROWS);
    for (int column = 0; column < 64; column++) {
        double total = 0;
        for (int pick = 0; pick < COUNT; pick++)
            total += (at(weight, pick) + 1) * at(table, pick * pick % ROWS * 64 + column);
        want(z, column, total);
    }
    LAUNCH(gathered_rows_run(NULL, table->device, index->device, weight->device, z->device, COUNT));
}

static void recurrence(void)
{
    enum { LENGTH = 7 };
    Array *k = input(FP32, LENGTH * 32), *v = input(FP32, LENGTH * 32), *z = output(FP32, LENGTH * 32);
    for (int i = 0; i < LENGTH * 32; i++) {
        double total = 0;
        for (int earlier = 0; earlier < (i / 32 + 1) * 32; earlier++)
            total += at(v, earlier / 32 * 32 + i % 32) * at(k, earlier) * at(k, i / 32 * 32 + earlier % 32);
        want(z, i, total);
    }
    LAUNCH(recurrence_run(NULL, k->device, v->device, z->device, LENGTH));
}

static void running_backwards(void)
{
    enum { LENGTH = 7 };
    Array *x = input(FP32, LENGTH * 128), *z = output(FP32, LENGTH * 128);
    for (int i = 0; i < LENGTH * 128; i++)
        want(z, i, sum_of(x, i, LENGTH - i / 128, 128));
    LAUNCH(running_backwards_run(NULL, x->device, z->device, LENGTH));
}

static void lookups(void)
{
    enum { COUNT = 5 };
    for (int side = 32; side <= 128; side *= 4) {
        Array *x = input(FP32, side * 64), *y = input(FP32, side * 64), *z = output(FP32, side * 64);
        for (int i = 0; i < side * 64; i++) {
            double total = at(x, i);
            for (int j = 0; j < COUNT; j++)
                total += at(x, j * 64 + i % 64) * at(y, i / 64 * 64 + j);
            want(z, i, total);
        }
        LAUNCH((side == 32 ? small_tables_run : large_tables_run)(NULL, x->device, y->device, z->device, COUNT));
    }
}

/* The kernel sees the number that was asked for, however many warps run it. */
static void any_warps(void)
{
    static const struct {
        int count, warps;
        cudaError_t (*run)(cudaStream_t, const float *, float *);
    } cases[] = {{16, 8, in_many_warps_run}, {16384, 1, in_few_warps_run}, {65536, 32, in_too_few_registers_run}};
    for (int which = 0; which < 3; which++) {
        const int count = cases[which].count;
        Array *x = input(FP32, count), *z = output(FP32, count);
        const double total = sum_of(x, 0, count, 1);
        for (int i = 0; i < count; i++)
            want(z, i, at(x, i) - total + cases[which].warps);
        LAUNCH(cases[which].run(NULL, x->device, z->device));
    }
}

static void constant_mask(void)
{
    for (int width = 3000; width <= 4000; width += 1000) {
        Array *x = input(FP32, width), *z = output(FP32, width);
        for (int i = 0; i < width; i++)
            want(z, i, at(x, i) * at(x, i));
        LAUNCH((width == 3000 ? short_row_run : long_row_run)(NULL, x->device, z->device));
    }
}

static void powers(void)
{
    Array *x = input(FP32, 64), *z = output(FP32, 128);
    for (int i = 0; i < 64; i++) {
        want(z, i, at(x, i) * at(x, i));
        want(z, 64 + i, exp2(at(x, i)));
    }
    tolerate(z, 1e-6);
    LAUNCH(powers_run(NULL, x->device, z->device));
}

static void scalar_of_one_element(void)
{
    Array *x = input(FP32, 256), *z = output(FP32, 256);
    for (int i = 0; i < 256; i++)
        want(z, i, sum_of(x, 0, 256, 1) + at(x, 5));
    LAUNCH(scalar_of_one_element_run(NULL, x->device, z->device));
}

/* An odd width takes the general function, which prefetches. */
static void streamed_rows(void)
{
    enum { WIDTH = 3001 };
    Array *x = input(FP32, 2 * WIDTH), *z = output(FP32, 2);
    for (int row = 0; row < 2; row++)
        want(z, row, sum_of(x, row * WIDTH, WIDTH, 1));
    LAUNCH(streamed_rows_run(NULL, x->device, z->device, WIDTH));
}

TESTS(few_trips, running_totals, walking_store, masked_again, gathered_rows, recurrence, running_backwards, lookups,
      any_warps, constant_mask, powers, scalar_of_one_element, streamed_rows)
