/* clusters.c: references for clusters.blk. The CPU runtime has 4 multiprocessors, and runs 3 blocks at once. */
#include "clusters_kernels.h"
#include "matrices.h"

typedef struct Product {
    Matrix a, b, c;
} Product;

static Product product(Element factors, Element result, int m, int n, int k)
{
    describe("%d x %d x %d", m, n, k);
    const int padding = -k & 15;
    const Product p = {matrix(factors, m, k, BY_ROWS, padding), matrix(factors, k, n, BY_COLUMNS, padding),
                       matrix(result, m, n, BY_ROWS, 0)};
    want_product(p.c, p.a, p.b);
    return p;
}

#define RUN(launcher, p)                                                                                               \
    LAUNCH(launcher(NULL, (p).a.array->device, (p).b.array->device, (p).c.array->device, (p).c.rows, (p).c.columns,    \
                    (p).a.columns, (p).a.row_stride))

static void split(void)
{
    const Product one = product(FP16, FP32, 50, 32, 2021);
    RUN(deep_run, one);
    const Product bytes = product(I8, I32, 64, 20, 4100);
    RUN(of_bytes_run, bytes);
    const Product empty = product(FP16, FP32, 64, 32, 0);
    RUN(deep_run, empty);
}

static void split_last_wave(void)
{
    const Product five = product(FP16, FP32, 5, 5 * 32, 3072);
    RUN(deep_run, five);
}

/* Two programs share each tile of b. Those at the edges store without TMA. */
static void pairs(void)
{
    const Product p = product(FP16, FP16, 136, 264, 250);
    RUN(wide_run, p);
}

/* With one program for each tile of b, a pair has nothing in common. */
static void pairs_of_strangers(void)
{
    const Product p = product(FP16, FP16, 8, 4 * 256, 256);
    RUN(wide_run, p);
}

static void from_both_ends(void)
{
    static double sums[128 * 256];
    for (int programs = 4; programs <= 5; programs++) {
        describe("%d programs", programs);
        const Matrix a = matrix(FP16, 128, 128, BY_ROWS, 0), b = matrix(FP16, 128, 256, BY_COLUMNS, 0);
        Array *c = output(FP32, programs * COUNT_OF(sums));
        for (int i = 0; i < c->count; i++) {
            const int program = i / COUNT_OF(sums), place = i % COUNT_OF(sums);
            sums[place] = program ? sums[place] : 0;
            for (int k = (program - 1) * 16; program && k < program * 16; k++)
                sums[place] += entry(a, place / 256, k) * entry(b, k, place % 256);
            want(c, i, sums[place]);
        }
        LAUNCH(triangle_run(NULL, a.array->device, b.array->device, c->device, programs));
    }
}

TESTS(split, split_last_wave, pairs, pairs_of_strangers, from_both_ends)
