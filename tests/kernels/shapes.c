/* shapes.c: references for shapes.blk. */
#include "harness.h"
#include "shapes_kernels.h"

/* `source` is the index in the input of element i of the result. */
#define MOVE_TEST(name, source)                                                                                        \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        Array *x = uniform(FP32, 512, -1, 1), *z = output(FP32, 512);                                                  \
        for (int i = 0; i < 512; i++)                                                                                  \
            want(z, i, at(x, source));                                                                                 \
        LAUNCH(name##_run(NULL, x->device, z->device));                                                                \
    }

MOVE_TEST(transpose, i % 16 * 32 + i / 16)
MOVE_TEST(permute, i / 32 % 2 * 256 + i % 4 * 64 + i / 64 * 8 + i / 4 % 8)
MOVE_TEST(swap_pairs, i ^ 1)
MOVE_TEST(interleave_halves, i % 2 * 256 + i / 2)
MOVE_TEST(flip_rows, (7 - i / 64) * 64 + i % 64)
MOVE_TEST(repeat, i / 128 * 8 + i % 8)
MOVE_TEST(gather_columns, i / 32 * 32 + (i / 32 + 5 * (i % 32)) % 32)

static void two_layouts(void)
{
    Array *x = input(FP16, 1024), *z = output(FP16, 1024);
    double sums[32] = {0};
    for (int i = 0; i < 1024; i++)
        sums[i / 32] += at(x, i);
    for (int i = 0; i < 1024; i++)
        want(z, i, at(x, i) - at(x, i % 32 * 32 + i / 32) + sums[i / 32] - 2 * sums[i % 32]);
    LAUNCH(two_layouts_run(NULL, x->device, z->device));
}

TESTS(transpose, permute, swap_pairs, interleave_halves, flip_rows, repeat, gather_columns, two_layouts)
