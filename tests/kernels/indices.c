/* indices.c: references for indices.blk. */
#include "harness.h"
#include "indices_kernels.h"

static void remainders(void)
{
    static const int cases[][2] = {{0, 512}, {0, 100}, {0, 7}, {3, 64}, {-256, 64}, {-301, 48}, {-16, -16}, {16, 1}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const int start = cases[k][0], divisor = cases[k][1];
        describe("start %d, divisor %d", start, divisor);
        Array *x = uniform(FP32, 1024, -1, 1), *z = output(FP32, 512);
        for (int i = 0; i < 512; i++)
            want(z, i, at(x, 512 + (start + i) % divisor));
        LAUNCH(remainder_run(NULL, x->device, z->device, start, divisor));
    }
}

static void by_constants(void)
{
    for (int start = -32; start <= 16; start += 16) {
        describe("start %d", start);
        Array *x = uniform(FP32, 1024, -1, 1), *remainders = output(FP32, 512), *quotients = output(FP32, 512);
        for (int i = 0; i < 512; i++) {
            want(remainders, i, at(x, 512 + (start * 16 + i) % 16));
            want(quotients, i, at(x, 512 + (start * 16 + i) / 4));
        }
        LAUNCH(by_constants_run(NULL, x->device, remainders->device, quotients->device, start));
    }
}

static void unflatten(void)
{
    static const int cases[][3] = {{20, 64, 80}, {20, 64, 67}, {33, 60, 64}, {400, 3, 8}, {50, 1, 16}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const int rows = cases[k][0], width = cases[k][1], pitch = cases[k][2];
        describe("width %d, pitch %d", width, pitch);
        Array *x = uniform(FP16, rows * pitch, -1, 1), *z = output(FP16, rows * width);
        for (int i = 0; i < rows * width; i++)
            want(z, i, at(x, i / width * pitch + i % width));
        LAUNCH(unflatten_run(NULL, x->device, z->device, rows, width, pitch));
    }
}

static void wrap_tile(void)
{
    static const int cases[][3] = {{16, 128, 128}, {5, 72, 72}, {7, 100, 104}, {3, 67, 80}, {1, 5, 8}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const int m = cases[k][0], n = cases[k][1], pitch = cases[k][2];
        describe("%d x %d", m, n);
        Array *x = uniform(FP16, m * pitch, -1, 1), *z = output(FP16, 16 * 128);
        for (int i = 0; i < 16 * 128; i++)
            want(z, i, at(x, i / 128 % m * pitch + i % 128 % n));
        LAUNCH(wrap_tile_run(NULL, x->device, z->device, m, n, pitch));
    }
}

static void bit_tricks(void)
{
    Array *x = uniform(FP32, 512, -1, 1), *z = output(FP32, 5 * 512);
    for (int i = 0; i < 512; i++) {
        want(z, i, at(x, i ^ 1));
        want(z, 512 + i, at(x, i & ~2));
        want(z, 1024 + i, at(x, i >> 1));
        want(z, 1536 + i, at(x, i + 2 < 301 ? i + 2 : 301));
        want(z, 2048 + i, i % 4 != 2 ? at(x, (i + 3) % 512) : 9);
    }
    LAUNCH(bit_tricks_run(NULL, x->device, z->device));
}

static void far_offsets(void)
{
    const int64_t far = (INT64_C(1) << 33) + 16;
    Array *x = random_bits(I8, 128), *z = output(I8, 128);
    for (int i = 0; i < 128; i++)
        want(z, i, at(x, i));
    void *moved = (void *)((uintptr_t)x->device - (uintptr_t)far); /* NOLINT(performance-no-int-to-ptr) */
    LAUNCH(far_offsets_run(NULL, moved, z->device, far));
}

static void three_axes(void)
{
    Array *z = output(I32, 5 * 3 * 2);
    for (int i = 0; i < 5 * 3 * 2; i++)
        want_integer(z, i, (i % 5 - 2) / 2 + 10 * (i / 5 % 3) + 100 * (i / 15) + 2000);
    LAUNCH(three_axes_launch(NULL, grid_of(5, 3, 2), z->device));

    describe("an empty grid");
    z = output(I32, 8);
    LAUNCH(three_axes_launch(NULL, grid_of(2, 0, 2), z->device));
}

TESTS(remainders, by_constants, unflatten, wrap_tile, bit_tricks, far_offsets, three_axes)
