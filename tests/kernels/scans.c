/* scans.c: references for scans.blk. */
#include "harness.h"
#include "scans_kernels.h"

typedef cudaError_t Recurrence(cudaStream_t, const uint32_t *, const uint32_t *, uint32_t *);

static void recurrence(Recurrence *kernel, int count, int extent, int stride, bool is_reversed)
{
    describe("extent %d, stride %d%s", extent, stride, is_reversed ? ", reversed" : "");
    Array *scale = random_bits(U32, count), *shift = random_bits(U32, count), *z = output(U32, count);
    for (int first = 0; first < count; first++) {
        uint32_t state = 0;
        for (int k = 0; k < extent && first / stride % extent == 0; k++) {
            const int i = first + (is_reversed ? extent - 1 - k : k) * stride;
            state = state * ((uint32_t)integer_at(scale, i) | 1) + (uint32_t)integer_at(shift, i);
            want_integer(z, i, state);
        }
    }
    LAUNCH(kernel(NULL, scale->device, shift->device, z->device));
}

static void forwards(void)
{
    recurrence(axis_0_run, 512, 8, 64, false);
    recurrence(axis_1_run, 1024, 64, 8, false);
    recurrence(axis_2_run, 1024, 256, 1, false);
    recurrence(tiny_run, 8, 4, 1, false);
}

static void backwards(void)
{
    recurrence(axis_1_back_run, 1024, 64, 8, true);
    recurrence(long_back_run, 2048, 2048, 1, true);
}

static void running_sum(void)
{
    const int n = 1301;
    Array *x = input(FP32, n), *z = output(FP32, n);
    double sum = 0;
    for (int i = 0; i < n; i++) {
        sum += at(x, i);
        want(z, i, sum);
    }
    LAUNCH(running_sum_run(NULL, x->device, z->device, n));
}

static void compact(void)
{
    Array *x = uniform(I32, 256, -1000, 1000), *z = output(I32, 256);
    for (int i = 0, kept = 0; i < 256; i++)
        if (at(x, i) > 0)
            want(z, kept++, at(x, i));
    LAUNCH(compact_run(NULL, x->device, z->device));
}

TESTS(forwards, backwards, running_sum, compact)
