/* atomics.c: references for atomics.blk. */
#include "atomics_kernels.h"
#include "harness.h"

/* Adds each row of x to z, in the first n columns. */
static void want_column_sums(const Array *x, Array *z, int n)
{
    for (int column = 0; column < n; column++) {
        double sum = at(z, column);
        for (int i = column; i < x->count; i += z->count)
            sum += at(x, i);
        want(z, column, sum);
    }
}

#define ADD_TEST(name, element)                                                                                        \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        Array *x = input(element, 7 * name##_N), *z = input(element, name##_N);                                        \
        want_column_sums(x, z, name##_N - 3);                                                                          \
        LAUNCH(name##_run(NULL, x->device, z->device, name##_N - 3));                                                  \
    }

ADD_TEST(add_fp32, FP32)
ADD_TEST(add_fp16, FP16)
ADD_TEST(add_fp16_by_eights, FP16)
ADD_TEST(add_bf16_by_eights, BF16)
ADD_TEST(add_i64, I64)

static void collisions(void)
{
    Array *xs = uniform(I32, 384, -100000, 100000), *z = input(I32, 5 * 64), *extremes = input(FP32, 2 * 64);
    for (int bucket = 0; bucket < 64; bucket++) {
        int64_t results[5];
        double lowest = at(extremes, bucket), highest = at(extremes, 64 + bucket);
        for (int k = 0; k < 5; k++)
            results[k] = integer_at(z, k * 64 + bucket);
        for (int i = 0; i < 384; i++) {
            const int64_t x = integer_at(xs, i);
            if ((x & 63) != bucket)
                continue;
            results[0]++;
            results[1] = x > results[1] ? x : results[1];
            results[2] ^= x;
            results[3] |= x;
            results[4] &= x;
            lowest = fmin(lowest, (double)x);
            highest = fmax(highest, (double)x);
        }
        for (int k = 0; k < 5; k++)
            want_integer(z, k * 64 + bucket, results[k]);
        want(extremes, bucket, lowest);
        want(extremes, 64 + bucket, highest);
    }
    LAUNCH(collisions_run(NULL, xs->device, z->device, extremes->device));
}

static void tickets(void)
{
    Array *counter = filled(I32, 1, 0), *z = output(I32, 9 * 256);
    want(counter, 0, 9);
    for (int i = 0; i < 9 * 256; i++)
        want_integer(z, i, i / 256);
    LAUNCH(tickets_run(NULL, counter->device, z->device));
}

static void old_values(void)
{
    Array *x = uniform(I32, 32, 0, 2), *z = output(I32, 256);
    for (int i = 0; i < 16; i++) {
        want(x, i, i);
        want(x, 16 + i, at(x, 16 + i) == 0 ? i + 100 : at(x, 16 + i));
    }
    for (int i = 0; i < 256; i++)
        want(z, i, at(x, i / 16) * 10 + at(x, 16 + i % 16));
    LAUNCH(old_values_run(NULL, x->device, z->device));
}

static void locked_sum(void)
{
    Array *x = input(FP32, 12 * 512), *lock = filled(I32, 1, 0), *z = input(FP32, 512);
    want_column_sums(x, z, 512);
    LAUNCH(locked_sum_run(NULL, x->device, lock->device, z->device));
}

static void last_one_sums(void)
{
    Array *x = input(FP32, 8 * 256), *partial = output(FP32, 8), *counter = filled(I32, 1, 0), *z = output(FP32, 1);
    double sums[8] = {0}, total = 0;
    for (int i = 0; i < 8 * 256; i++) {
        sums[i / 256] += at(x, i);
        total += at(x, i);
        want(partial, i / 256, sums[i / 256]);
    }
    want(counter, 0, 8);
    want(z, 0, total);
    LAUNCH(last_one_sums_run(NULL, x->device, partial->device, counter->device, z->device));
}

TESTS(add_fp32, add_fp16, add_fp16_by_eights, add_bf16_by_eights, add_i64, collisions, tickets, old_values, locked_sum,
      last_one_sums)
