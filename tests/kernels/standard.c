/* standard.c: references for standard.blk. */
#include "harness.h"
#include "standard_kernels.h"

/* Philox-4x32 with ten rounds (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3"). */
static void philox_words(uint64_t seed, uint64_t offset, uint32_t words[4])
{
    uint32_t keys[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    words[0] = (uint32_t)offset;
    words[1] = (uint32_t)(offset >> 32);
    words[2] = words[3] = 0;
    for (int round = 0; round < 10; round++) {
        const uint64_t first = UINT64_C(0xD2511F53) * words[0], second = UINT64_C(0xCD9E8D57) * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ keys[0];
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ keys[1];
        words[3] = (uint32_t)first;
        keys[0] += 0x9E3779B9;
        keys[1] += 0xBB67AE85;
    }
}

static float unit_interval(uint32_t word)
{
    return (float)(word >> 31 ? ~word : word) * 0x1.fffffep-32F;
}

static Array *philox_case(int64_t seed, int64_t start)
{
    Array *words = output(U32, 512), *z = output(FP32, 256);
    float uniforms[128];
    tolerate(z, 1e-5);
    for (int i = 0; i < 128; i++) {
        uint32_t expected[4];
        philox_words((uint64_t)seed, (uint64_t)(start + i), expected);
        for (int k = 0; k < 4; k++)
            want_integer(words, 4 * i + k, expected[k]);
        uniforms[i] = unit_interval(expected[0]);
        want(z, i, uniforms[i]);
        want(z, 128 + i, sqrt(-2 * log(fmax(uniforms[i], 1e-7))) * cos(2 * acos(-1) * unit_interval(expected[1])));
    }
    LAUNCH(philox_run(NULL, words->device, z->device, seed, start));
    for (int i = 0; i < 128; i++)
        CHECK(at(z, i) == uniforms[i]);
    return words;
}

static void philox(void)
{
    const Array *published = philox_case(0, 0);
    CHECK(integer_at(published, 0) == 0x6627e8d5 && integer_at(published, 3) == 0x9b00dbd8);
    philox_case(INT64_C(0x123456789abcdef), (INT64_C(1) << 32) - 64);
    philox_case(-5, 1000);
}

/* Places each element of a row by counting those that come before it. Keeps the first `kept`. */
static void want_sorted(const Array *x, Array *z, int length, int kept, int direction)
{
    for (int i = 0; i < x->count; i++) {
        const int start = i / length * length;
        int rank = 0;
        for (int other = start; other < start + length; other++)
            rank += direction * at(x, other) < direction * at(x, i) || (at(x, other) == at(x, i) && other < i);
        if (rank < kept)
            want(z, i / length * kept + rank, at(x, i));
    }
}

static void sort_long(void)
{
    Array *x = uniform(FP32, 256, -1, 1), *z = output(FP32, 256);
    put(x, 17, INFINITY);
    put(x, 200, -INFINITY);
    want_sorted(x, z, 256, 256, 1);
    LAUNCH(sort_long_run(NULL, x->device, z->device));
}

static void sort_rows(void)
{
    Array *x = input(I32, 128), *z = output(I32, 128);
    want_sorted(x, z, 16, 16, -1);
    LAUNCH(sort_rows_run(NULL, x->device, z->device));
}

static void top_four(void)
{
    Array *x = uniform(FP32, 64, -1, 1), *z = output(FP32, 4);
    want_sorted(x, z, 64, 4, -1);
    LAUNCH(top_four_run(NULL, x->device, z->device));
}

static void softmax(void)
{
    Array *x = uniform(FP32, 256, 95, 100), *z = output(FP32, 256);
    double total = 0;
    for (int i = 0; i < 256; i++)
        total += exp(at(x, i));
    for (int i = 0; i < 256; i++)
        want(z, i, exp(at(x, i)) / total);
    tolerate(z, 5e-8);
    LAUNCH(softmax_run(NULL, x->device, z->device));
}

static void histogram(void)
{
    Array *x = uniform(I32, 512, 0, 15), *z = output(I32, 16);
    int counts[16] = {0};
    for (int i = 0; i < 401; i++)
        counts[integer_at(x, i)]++;
    for (int i = 0; i < 16; i++)
        want(z, i, counts[i]);
    LAUNCH(histogram_run(NULL, x->device, z->device, 401));
}

TESTS(philox, sort_long, sort_rows, top_four, softmax, histogram)
