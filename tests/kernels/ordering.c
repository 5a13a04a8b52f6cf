/* ordering.c: references for ordering.blk. */
#include "harness.h"
#include "ordering_kernels.h"

static void store_then_load(void)
{
    Array *x = uniform(FP32, 512, -1, 1), *scratch = output(FP32, 512), *z = output(FP32, 512);
    for (int i = 0; i < 512; i++) {
        want(scratch, i, at(x, i));
        want(z, i, at(x, 511 - i));
    }
    LAUNCH(store_then_load_run(NULL, x->device, scratch->device, z->device));
}

static void load_then_store(void)
{
    Array *x = uniform(FP32, 1024, -1, 1);
    for (int i = 0; i < 1024; i++)
        want(x, (i + 300) % 1024, at(x, i));
    LAUNCH(load_then_store_run(NULL, x->device));
}

static void store_then_store(void)
{
    Array *z = output(FP32, 512);
    for (int i = 0; i < 512; i++)
        want(z, i, 1 + (i >= 300 && i < 364) + (i == 333));
    LAUNCH(store_then_store_run(NULL, z->device));
}

static void scalar_counter(void)
{
    Array *x = filled(FP32, 1, 10), *z = output(FP32, 4 * 128);
    want(x, 0, 14);
    for (int i = 0; i < 4 * 128; i++)
        want(z, i, 11 + (i >> 7));
    LAUNCH(scalar_counter_run(NULL, x->device, z->device, 4));
}

static void across_iterations(void)
{
    Array *x = input(FP32, 256);
    for (int i = 0; i < 256; i++)
        want(x, i, at(x, i) + 3 * at(x, (i + 100) % 256) + 3 * at(x, (i + 200) % 256) + at(x, (i + 300) % 256));
    LAUNCH(across_iterations_run(NULL, x->device, 3));
}

/* Each step is a permutation matrix that rotates the columns by one. */
static void no_prefetch(void)
{
    Array *chain = input(FP16, 6 * 1024), *steps = filled(FP16, 5 * 1024, 0);
    for (int i = 0; i < 5 * 32; i++)
        put(steps, i * 32 + (i + 1) % 32, 1);
    for (int i = 1024; i < 6 * 1024; i++)
        want(chain, i, at(chain, i / 32 % 32 * 32 + (i - i / 1024) % 32));
    LAUNCH(no_prefetch_run(NULL, chain->device, steps->device, 5));
}

static void explicit_barrier(void)
{
    Array *scratch = output(FP32, 512), *z = output(FP32, 512);
    for (int i = 0; i < 512; i++) {
        want(scratch, i, i);
        want(z, i, 511 - i);
    }
    LAUNCH(explicit_barrier_run(NULL, scratch->device, scratch->device, z->device));
}

TESTS(store_then_load, load_then_store, store_then_store, scalar_counter, across_iterations, no_prefetch,
      explicit_barrier)
