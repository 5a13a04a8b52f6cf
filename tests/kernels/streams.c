/* streams.c: references for streams.blk. */
#include "harness.h"
#include "streams_kernels.h"

enum { BLOCK = 512 };

/* The first offset that the mask allows is -1 + 2, which wraps if it is unsigned. */
static void thirds(void)
{
    const int n = 301, first = -7;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        Array *x = input(FP32, 3 * n), *z = output(FP32, BLOCK);
        for (int i = 0; i < BLOCK; i++)
            want(z, i, i >= 2 && i < n ? at(x, first + 3 * i + 2) : -1);
        LAUNCH((is_signed ? by_signed_run : by_unsigned_run)(NULL, x->device, z->device, first, n));
    }
}

static void some_rows(void)
{
    const int rows = 19;
    for (int stride = 71; stride <= 72; stride++) {
        Array *x = input(FP16, rows * stride), *y = input(FP16, rows * stride), *z = output(FP16, 32 * 64);
        for (int i = 0; i < z->count; i++) {
            const int row = i / 64, column = i % 64, place = row * stride + column;
            want(z, i, row < rows ? at(x, place) + at(y, place) : 3 + column);
        }
        LAUNCH(some_rows_run(NULL, x->device, y->device, z->device, rows, stride));
    }
}

static void store(cudaError_t (*run)(cudaStream_t, const float *, float *), int copies, bool turns)
{
    Array *x = input(FP32, 1024), *z = output(FP32, copies * 1024);
    for (int i = 0; i < z->count; i++)
        want(z, i, at(x, turns ? i % 32 * 32 + i / 32 : i % 1024));
    LAUNCH(run(NULL, x->device, z->device));
}

static void stored(void)
{
    store(one_store_run, 1, false);
    store(two_stores_run, 2, false);
    store(turned_store_run, 1, true);
}

static void banded(void)
{
    const int n = 301;
    Array *x = input(FP32, BLOCK), *z = output(FP32, n);
    for (int i = 2; i < n; i++)
        want(z, i, (at(x, i) > 0 && at(x, i) < 3) || at(x, i) == -2 ? at(x, i) : 9);
    LAUNCH(banded_run(NULL, x->device, z->device, n));
}

static void searched(void)
{
    Array *x = input(FP32, 128), *z = output(FP32, 1);
    put(x, 45, 1000);
    put(x, 101, 1000);
    want(z, 0, 45);
    LAUNCH(searched_run(NULL, x->device, z->device));
}

static void fold(cudaError_t (*run)(cudaStream_t, const float *, float *, int), int block, int n)
{
    describe("%d in blocks of %d", n, block);
    Array *x = input(FP32, n + 1), *z = output(FP32, block);
    for (int i = 0; i < block; i++) {
        double total = 0;
        for (int start = 0; start < n; start += block)
            total += start + i < n ? at(x, start + i) : 1;
        want(z, i, total);
    }
    LAUNCH(run(NULL, x->device, z->device, n));
}

static void folded(void)
{
    fold(of_128_run, 128, 0);
    fold(of_128_run, 128, 1301);
    fold(of_1024_run, 1024, 4601);
    fold(of_2048_run, 2048, 2608);
    fold(of_4096_run, 4096, 9001);
}

static void copied_rows(void)
{
    const int rows = 3, stride = 1028;
    for (int spacing = 1; spacing <= 2; spacing++) {
        Array *x = input(FP32, rows * stride), *z = output(FP32, rows * BLOCK);
        for (int i = 0; i < z->count; i++)
            want(z, i, at(x, i / BLOCK * (stride + 1) + i % BLOCK * spacing));
        LAUNCH(copied_rows_run(NULL, x->device, z->device, rows, stride, spacing, 1));
    }
}

static void outer_products(void)
{
    const int steps = 11, n = 70;
    Array *x = input(FP32, n), *z = output(FP32, 64 * 64);
    for (int i = 0; i < z->count; i++) {
        const int row = i / 64, column = i % 64;
        double total = 0;
        for (int step = 0; step < steps && step + column < n; step++)
            total += at(x, step + column) * (row - step);
        want(z, i, total);
    }
    LAUNCH(outer_products_run(NULL, x->device, z->device, steps, n));
}

static void middle_sums(void)
{
    Array *x = input(FP32, 4 * BLOCK), *z = output(FP32, 4 * 32);
    for (int i = 0; i < z->count; i++) {
        double sum = 0;
        for (int middle = 0; middle < 16; middle++)
            sum += at(x, i / 32 * BLOCK + middle * 32 + i % 32);
        want(z, i, sum);
    }
    LAUNCH(middle_sums_run(NULL, x->device, z->device));
}

/* In place, each trip reads the row that the last one wrote. */
static void run_rows(int rows, int n, int stride, bool is_in_place)
{
    describe("%d rows of %d, %d apart%s", rows, n, stride, is_in_place ? ", in place" : "");
    Array *x = input(FP32, (rows + 1) * stride), *y = input(FP32, x->count), *last = output(FP32, BLOCK);
    Array *z = is_in_place ? x : output(FP32, x->count);
    double kept[BLOCK] = {0}, written[BLOCK] = {0};
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int i = 0; i < BLOCK; i++)
            sum += i < n ? at(y, row * stride + i) : 2;
        for (int i = 0; i < n; i++) {
            written[i] = (is_in_place && row ? written[i] : at(x, row * stride + i)) + kept[i] + sum;
            want(z, (row + 1) * stride + i, written[i]);
        }
        for (int i = 0; i < BLOCK; i++)
            kept[i] = i < n ? at(y, row * stride + i) : 2;
    }
    for (int i = 0; i < BLOCK; i++)
        want(last, i, kept[i]);
    LAUNCH(ahead_run(NULL, x->device, y->device, z->device, last->device, rows, n, stride));
}

static void running_rows(void)
{
    run_rows(0, 301, 304, false);
    run_rows(1, 512, 512, false);
    run_rows(5, 301, 304, false);
    run_rows(5, 301, 303, false);
    run_rows(5, 304, 304, true);
}

static void down_the_rows(void)
{
    const int rows = 27;
    Array *x = input(FP32, rows * 64), *z = output(FP32, rows * 64);
    double sums[64] = {0};
    for (int i = 0; i < z->count; i++) {
        sums[i % 64] += 2 * at(x, i);
        want(z, i, sums[i % 64]);
    }
    LAUNCH(down_the_rows_run(NULL, x->device, z->device, rows));
}

static void counted(void)
{
    const int n = 41;
    for (int trips = 0; trips <= 3; trips += 3) {
        Array *x = input(FP32, 3 * 1024), *z = output(FP32, 1024);
        for (int i = 0; i < z->count; i++) {
            double total = 0, count = 0;
            for (int trip = 0; trip < trips; trip++) {
                count += i % 16 + i / 16 + trip < n;
                total += at(x, trip * 1024 + i) * count;
            }
            want(z, i, total);
        }
        LAUNCH(counted_run(NULL, x->device, z->device, trips, n));
    }
}

static void shifted_rows(void)
{
    const int n = 301;
    for (int rows = 1; rows <= 3; rows += 2) {
        Array *x = input(FP32, rows * n), *y = input(FP32, rows * n);
        for (int row = 0; row < rows; row++) {
            double total = 0;
            for (int i = row * n; i < (row + 1) * n; i++)
                total += at(x, i);
            for (int i = row * n; i < (row + 1) * n; i++)
                want(x, i, at(y, i) + total);
        }
        LAUNCH((rows > 1 ? looped_run : once_run)(NULL, x->device, y->device, x->device, rows, n));
    }
}

static void find_largest(cudaError_t (*run)(cudaStream_t, const float *, int *, int), int width)
{
    describe("rows of %d", width);
    Array *x = input(FP32, 4 * width), *z = output(I32, 4);
    for (int row = 0; row < 4; row++) {
        /* Of two that are equal, the first counts. */
        const int place = (width - 2) / 3 * row;
        put(x, row * width + place, 1000);
        put(x, row * width + width - 1, 1000);
        want(z, row, place);
    }
    LAUNCH(run(NULL, x->device, z->device, width));
}

static void places_of_largest(void)
{
    find_largest(of_four_rows_run, 2501);
    find_largest(of_long_rows_run, 9001);
}

/* At -88, the divisor's reciprocal is subnormal; at -89, the divisor is infinite. */
static void squashed(void)
{
    Array *x = listed(FP32, 8, (const double[]){-INFINITY, -89, -88, -3, 0, 3, 100, NAN}), *z = output(FP32, 8);
    for (int i = 0; i < 8; i++)
        want(z, i, 1 / (1 + exp(-at(x, i))));
    tolerate(z, 1e-6);
    LAUNCH(squashed_run(NULL, x->device, z->device));
}

static void by_vector(void)
{
    for (int stride = 1; stride <= 2; stride++) {
        const int width = 200;
        Array *w = input(FP16, 8 * width), *x = input(FP16, width * stride), *z = output(FP32, 8);
        for (int row = 0; row < 8; row++) {
            double total = 0;
            for (int i = 0; i < width; i++)
                total += at(w, row * width + i) * at(x, i * stride);
            want(z, row, total);
        }
        LAUNCH(by_vector_run(NULL, w->device, x->device, z->device, width, stride));
    }
}

TESTS(places_of_largest, squashed, by_vector, thirds, some_rows, stored, banded, searched, folded, running_rows,
      down_the_rows, counted, shifted_rows, copied_rows, outer_products, middle_sums)
