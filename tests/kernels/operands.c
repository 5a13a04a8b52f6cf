/* operands.c: references for operands.blk. */
#include <math.h>

#include "matrices.h"
#include "operands_kernels.h"

static Matrix by_rows(Element element, int rows, int columns)
{
    return matrix(element, rows, columns, BY_ROWS, 0);
}

static Matrix result(int rows, int columns)
{
    return (Matrix){output(FP32, rows * columns), rows, columns, columns, 1};
}

static void unpack(bool shares_rows)
{
    describe("%s share a word", shares_rows ? "rows" : "columns");
    enum { SIDE = 64, DEPTH = 5 * SIDE, REAL_COLUMNS = 56 };
    const Matrix a = by_rows(FP16, SIDE, DEPTH), c = result(SIDE, SIDE);
    Array *words = random_bits(I32, DEPTH / 8 * SIDE), *zeros = input(I32, DEPTH);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            double sum = 0;
            for (int k = 0; k < DEPTH; k++) {
                const int place = shares_rows ? k / 8 * SIDE + column : (k * SIDE + column) / 8;
                const int64_t word = column < REAL_COLUMNS ? integer_at(words, place) : 0;
                const int64_t number = word >> (shares_rows ? k : column) % 8 * 4 & 15;
                sum += entry(a, row, k) * ((double)number - at(zeros, k / SIDE * SIDE + column));
            }
            want_entry(c, row, column, sum);
        }
    }
    LAUNCH((shares_rows ? of_rows_run : of_columns_run)(NULL, a.array->device, words->device, zeros->device,
                                                        c.array->device, DEPTH));
}

static void unpacked(void)
{
    unpack(true);
    unpack(false);
}

static void convolve(int width, int channels, bool has_channels_last)
{
    enum { PIXELS = 128, SIDE = 32, TAPS = 7 };
    describe("%d wide, %d channels %s", width, channels, has_channels_last ? "last" : "first");
    const int area = (PIXELS + width - 1) / width * width;
    const int channel_stride = has_channels_last ? 1 : area, column_stride = has_channels_last ? channels : 1;
    Array *x = input(FP16, area * channels), *w = input(FP16, TAPS * SIDE * SIDE), *z = output(FP32, PIXELS * SIDE);
    for (int i = 0; i < z->count; i++) {
        double sum = 0;
        for (int tap = 0; tap < TAPS; tap++) {
            const int shift = tap - TAPS / 2, column = i / SIDE % width + shift;
            for (int channel = 0; channel < channels && column >= 0 && column < width; channel++)
                sum += at(x, (i / SIDE + shift) * column_stride + channel * channel_stride) *
                       at(w, (tap * SIDE + channel) * SIDE + i % SIDE);
        }
        want(z, i, sum);
    }
    LAUNCH(gathered_run(NULL, x->device, w->device, z->device, width, 2 * channels, 2, channel_stride,
                        width * column_stride, column_stride));
}

static void gathered(void)
{
    convolve(16, 32, true);
    convolve(16, 32, false);
    convolve(13, 27, true);
    convolve(13, 27, false);
}

static void scatter(int width, int row_stride)
{
    describe("rows of %d pixels, %d apart", width, row_stride);
    const Matrix x = by_rows(FP16, 128, 32), w = by_rows(FP16, 32, 32);
    const int filter_stride = (127 / width + 1) * row_stride;
    Array *z = output(FP16, 32 * filter_stride);
    for (int pixel = 0; pixel < 128; pixel++)
        for (int filter = 0; filter < 32; filter++)
            want(z, filter * filter_stride + pixel / width * row_stride + pixel % width,
                 product_entry(x, w, pixel, filter));
    LAUNCH(scattered_run(NULL, x.array->device, w.array->device, z->device, width, filter_stride, row_stride, 1));
}

static void scattered(void)
{
    scatter(8, 24);
    scatter(32, 32);
    scatter(13, 15);
}

/* An infinity has no rest, and must not become a NaN by it. */
static void in_three_parts(void)
{
    const Matrix a = {uniform(FP32, 64 * 32, 1, 2), 64, 32, 32, 1}, b = {uniform(FP32, 32 * 32, 1, 2), 32, 32, 32, 1};
    const Matrix c = result(64, 32);
    put(a.array, 40, INFINITY);
    put(a.array, 70, NAN);
    put(b.array, 3, 0x1p100);
    want_product(c, a, b);
    tolerate(c.array, 2e-6);
    LAUNCH(in_three_parts_run(NULL, a.array->device, b.array->device, c.array->device));
}

static void chained(void)
{
    const Matrix a = by_rows(FP32, 64, 32), b = by_rows(FP32, 32, 32), c = result(64, 32);
    for (int i = 0; i < c.array->count; i++) {
        double sum = 0;
        for (int k = 0; k < 32; k++)
            sum += product_entry(a, b, i / 32, k) * entry(b, k, i % 32);
        want(c.array, i, sum);
    }
    LAUNCH(chained_run(NULL, a.array->device, b.array->device, c.array->device));
}

static void turned(void)
{
    for (int zigzags = 0; zigzags < 2; zigzags++) {
        const Matrix a = matrix(FP32, 64, 32, BY_COLUMNS, 0), b = by_rows(FP32, 32, 64), c = result(64, 64);
        want_product(c, a, b);
        LAUNCH((zigzags ? zigzag_run : turned_run)(NULL, a.array->device, b.array->device, c.array->device));
    }
}

static void rescaled(void)
{
    const Matrix a = by_rows(FP16, 16, 32), b = by_rows(FP16, 32, 32), c = result(16, 32);
    Array *scales = input(FP32, 32);
    for (int i = 0; i < c.array->count; i++)
        want(c.array, i, product_entry(a, b, i / 32, i % 32) * at(scales, i % 32));
    LAUNCH(rescaled_run(NULL, a.array->device, b.array->device, scales->device, c.array->device, 1));
}

TESTS(unpacked, gathered, scattered, in_three_parts, chained, turned, rescaled)
