/* tuning.c: NAME_run_config and NAME_tune. */
#include "../kernels/harness.h"
#include "tuning_kernels.h"

static Array *marks(int count, int block)
{
    Array *z = output(I32, count);
    for (int i = 0; i < count; i++)
        want(z, i, block + 1000);
    return z;
}

static void each_config_runs(void)
{
    static const int blocks[] = {64, 0, 256, 128};
    for (int config = 0; config < COUNT_OF(blocks); config++) {
        for (int count = 512; count < 514 && blocks[config]; count++) {
            describe("config %d, %d elements", config, count);
            Array *z = marks(count, blocks[config]), *trace = filled(I32, 2, 1000);
            if (config == 3)
                want(trace, 0, 7);
            LAUNCH(mark_run_config(NULL, config, z->device, trace->device, count));
        }
    }
}

static void the_default_is_the_given_config(void)
{
    Array *z = marks(300, 256), *trace = filled(I32, 2, 1000);
    CHECK(mark_BLOCK == 256);
    LAUNCH(mark_run(NULL, z->device, trace->device, 300));
}

static void other_configs_are_refused(void)
{
    CHECK(mark_run_config(NULL, 1, NULL, NULL, 1) == cudaErrorInvalidValue);
    CHECK(mark_run_config(NULL, 4, NULL, NULL, 1) == cudaErrorInvalidValue);
    CHECK(mark_run_config(NULL, -1, NULL, NULL, 1) == cudaErrorInvalidValue);
    CHECK(product_run_config(NULL, 0, NULL, NULL) == cudaErrorInvalidValue);
}

static void the_fastest_wins(void)
{
    Array *z = filled(FP32, 1, 4);
    tolerate(z, 1e-6); /* tl.sqrt is approximate */
    int config = -1;
    LAUNCH(spin_tune(NULL, &config, z->device, 5, 7, 0));
    CHECK(config == 2);
}

static void what_cannot_launch_loses(void)
{
    Array *x = filled(FP32, 256, 1), *z = output(FP32, 256);
    for (int i = 0; i < 256; i++)
        want(z, i, 16);
    int config = -1;
    LAUNCH(product_tune(NULL, &config, x->device, z->device));
    CHECK(config == 2 && cudaGetLastError() == cudaSuccess);
    CHECK(product_DEPTH == 16 && product_ROWS == 70000);
}

static void a_failure_leaves_the_config(void)
{
    int config = -1;
    CHECK(spin_tune(NULL, &config, NULL, 5, 7, 1) == cudaErrorInvalidValue && config == -1);
    CHECK(spin_tune(NULL, NULL, NULL, 5, 7, 0) == cudaErrorInvalidValue);
}

TESTS(each_config_runs, the_default_is_the_given_config, other_configs_are_refused, the_fastest_wins,
      what_cannot_launch_loses, a_failure_leaves_the_config)
