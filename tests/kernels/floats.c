/* floats.c: references for floats.blk. */
#include "floats_kernels.h"
#include "harness.h"

static void want_round_trip(Array *x, Array *z, Array *back)
{
    static const double special[] = {0,   1e30,   -1e30,  NAN,   1e-30, 65520, 65519,
                                     464, 1.0625, 1.1875, 1.125, 1.375, 257,   2049};
    for (int i = 0; i < 1024; i++) {
        put(x, i, i < COUNT_OF(special) ? special[i] : ldexp(at(x, i), i % 44 - 26));
        want(z, i, at(x, i));
        want(back, i, rounded(z->element, at(x, i)));
    }
}

#define ROUND_TRIP_TEST(name, element)                                                                                 \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        Array *x = uniform(FP32, 1024, -1, 1), *z = output(element, 1024), *back = output(FP32, 1024);                 \
        want_round_trip(x, z, back);                                                                                   \
        LAUNCH(name##_run(NULL, x->device, z->device, back->device));                                                  \
    }

ROUND_TRIP_TEST(to_fp16, FP16)
ROUND_TRIP_TEST(to_bf16, BF16)
ROUND_TRIP_TEST(to_fp8e4, FP8E4)
ROUND_TRIP_TEST(to_fp8e5, FP8E5)

static void want_column(Array *z, int column, const double *results)
{
    for (int k = 0; k < z->count / 128; k++)
        want(z, k * 128 + column, results[k]);
}

static void conversions(void)
{
    Array *xs = uniform(FP32, 128, -100, 100), *z = output(FP64, 7 * 128);
    put(xs, 0, -0.75);
    for (int i = 0; i < 128; i++) {
        const double x = at(xs, i), step = ldexp(1, ilogb(x) - 7);
        const int64_t bits = integer_at(xs, i);
        want_column(z, i,
                    (const double[]){trunc(x), trunc(x), trunc(x) != 0, rounded(FP32, (double)bits), (uint32_t)bits,
                                     fabs(x), trunc(x / step) * step});
    }
    LAUNCH(conversions_run(NULL, xs->device, z->device));
}

static void promotion(void)
{
    Array *halves = uniform(FP16, 128, -8, 8), *brains = uniform(BF16, 128, -8, 8), *z = output(FP64, 8 * 128);
    for (int i = 0; i < 128; i++) {
        const double half = at(halves, i), brain = at(brains, i);
        want_column(z, i,
                    (const double[]){rounded(FP16, half * rounded(FP16, 0.1)), rounded(FP16, half + i),
                                     rounded(FP32, brain + i), rounded(BF16, brain * brain),
                                     rounded(FP16, half * rounded(FP16, brain)), fmax(half, 0.1F), i / 4.0, 0.1});
    }
    LAUNCH(promotion_run(NULL, halves->device, brains->device, z->device));
}

static void want_functions(const Array *xs, Array *z, double tolerance)
{
    tolerate(z, tolerance);
    for (int i = 0; i < 128; i++) {
        const double x = at(xs, i), size = fabs(x) + 0.25;
        want_column(z, i,
                    (const double[]){exp(x), exp2(x), log(size), log2(size), sin(x), cos(x), sqrt(size), 1 / sqrt(size),
                                     erf(x), floor(x), ceil(x), 1 / (1 + exp(-x)), x / size, x * x + size});
    }
}

static void math_fp32(void)
{
    Array *x = uniform(FP32, 128, -5, 5), *z = output(FP32, 14 * 128);
    want_functions(x, z, 1e-6);
    LAUNCH(math_fp32_run(NULL, x->device, z->device));
}

static void math_fp64(void)
{
    Array *x = uniform(FP64, 128, -5, 5), *z = output(FP64, 14 * 128);
    want_functions(x, z, 1e-14);
    LAUNCH(math_fp64_run(NULL, x->device, z->device));
}

static void with_nan(void)
{
    Array *xs = input(FP32, 128), *ys = input(FP32, 128), *z = output(FP32, 6 * 128);
    for (int i = 0; i < 128; i++) {
        const double x = i % 3 == 0 ? NAN : at(xs, i), y = i % 4 == 0 ? NAN : at(ys, i);
        put(xs, i, x);
        put(ys, i, y);
        want_column(z, i,
                    (const double[]){fmax(x, y), isunordered(x, y) ? NAN : fmin(x, y), fmin(fmax(x, -1), 2),
                                     isnan(x) != 0, !(x < y), x * 0});
    }
    LAUNCH(with_nan_run(NULL, xs->device, ys->device, z->device));
}

TESTS(to_fp16, to_bf16, to_fp8e4, to_fp8e5, conversions, promotion, math_fp32, math_fp64, with_nan)
