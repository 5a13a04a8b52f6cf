/* dot_forms.c: references for dot_forms.blk. */
#include "dot_forms_kernels.h"
#include "harness.h"

#include "matrices.h"

static Matrix plain(Element element, int rows, int columns)
{
    return matrix(element, rows, columns, BY_ROWS, 0);
}

#define SINGLE_TEST(name)                                                                                              \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        const Matrix a = plain(FP16, name##_M, name##_K), b = plain(FP16, name##_K, name##_N);                         \
        const Matrix c = plain(FP16, name##_M, name##_N);                                                              \
        want_product(c, a, b);                                                                                         \
        LAUNCH(name##_run(NULL, a.array->device, b.array->device, c.array->device));                                   \
    }

SINGLE_TEST(one_row)
SINGLE_TEST(one_column)
SINGLE_TEST(shallow)
SINGLE_TEST(idle_warps)

static void transposed(void)
{
    const Matrix a = matrix(FP16, 32, 16, BY_COLUMNS, 0), b = matrix(FP16, 16, 64, BY_COLUMNS, 0);
    const Matrix c = plain(FP32, 32, 64);
    for (int i = 0; i < 32 * 64; i++) {
        double sum = at(c.array, i);
        for (int k = 0; k < 16; k++)
            sum += entry(a, i / 64, k) * (entry(b, k, i % 64) + 1);
        want(c.array, i, sum);
    }
    LAUNCH(transposed_run(NULL, a.array->device, b.array->device, c.array->device));
}

static void want_chain(Matrix a, Matrix b, Matrix c)
{
    const Matrix product = plain(FP32, 32, 32);
    for (int i = 0; i < 1024; i++)
        put(product.array, i, product_entry(a, b, i / 32, i % 32));
    for (int i = 0; i < 1024; i++)
        want(c.array, i, product_entry(product, a, i / 32, i % 32) - product_entry(b, product, i / 32, i % 32));
}

static void chain_fp16(void)
{
    const Matrix a = plain(FP16, 32, 32), b = plain(FP16, 32, 32), c = plain(FP32, 32, 32);
    want_chain(a, b, c);
    LAUNCH(chain_fp16_run(NULL, a.array->device, b.array->device, c.array->device));
}

static void chain_tf32(void)
{
    const Matrix a = plain(FP32, 32, 32), b = plain(FP32, 32, 32), c = plain(FP32, 32, 32);
    want_chain(a, b, c);
    LAUNCH(chain_tf32_run(NULL, a.array->device, b.array->device, c.array->device));
}

static void batched(void)
{
    Array *a = input(BF16, 4 * 512), *b = input(BF16, 4 * 512), *c = output(FP32, 4 * 256);
    for (int i = 0; i < 4 * 256; i++) {
        double sum = 0;
        for (int k = 0; k < 32; k++)
            sum += at(a, i / 16 * 32 + k) * at(b, i / 256 * 512 + k * 16 + i % 16);
        want(c, i, sum);
    }
    LAUNCH(batched_run(NULL, a->device, b->device, c->device));
}

static void fills_with_one(void)
{
    const int limit = 37;
    const Matrix a = plain(FP16, 32, 64), b = plain(FP16, 64, 32), c = plain(FP32, 32, 32);
    for (int i = 0; i < 1024; i++) {
        double sum = 0;
        for (int k = 0; k < 64; k++)
            sum += (k < limit ? entry(a, i / 32, k) : 1) * entry(b, k, i % 32);
        want(c.array, i, sum);
    }
    LAUNCH(fills_with_one_run(NULL, a.array->device, b.array->device, c.array->device, limit));
}

static void precision(cudaError_t (*kernel)(cudaStream_t, const float *, const float *, float *), double tolerance)
{
    describe("tolerance %g", tolerance);
    const Matrix a = {uniform(FP32, 1024, 0, 1), 32, 32, 32, 1}, b = {uniform(FP32, 1024, 0, 1), 32, 32, 32, 1};
    const Matrix c = plain(FP32, 32, 32);
    want_product(c, a, b);
    tolerate(c.array, tolerance);
    LAUNCH(kernel(NULL, a.array->device, b.array->device, c.array->device));
}

static void precisions(void)
{
    precision(with_ieee_run, 1e-6);
    precision(with_tf32x3_run, 1e-5);
    precision(with_tf32_run, 2e-3);
}

TESTS(one_row, one_column, shallow, idle_warps, transposed, chain_fp16, chain_tf32, batched, fills_with_one, precisions)
