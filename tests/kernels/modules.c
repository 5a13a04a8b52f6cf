/* modules.c: references for modules.blk. */
#include "harness.h"
#include "modules_kernels.h"

static double applied(double x, double function_of_x, int i)
{
    return 3 * i - function_of_x + nearbyint(x / 2);
}

static void function_as_constant(void)
{
    Array *x = input(FP32, 128), *z = output(FP32, 128);
    for (int i = 0; i < 128; i++)
        want(z, i, applied(at(x, i), at(x, i) * at(x, i), i));
    LAUNCH(with_square_run(NULL, x->device, z->device));
}

static void reexported_helper(void)
{
    Array *x = input(FP32, 128), *bias = input(FP32, 128), *z = output(FP32, 128);
    for (int i = 0; i < 128; i++) {
        const double sum = at(x, i) + at(bias, i);
        want(z, i, applied(sum, sum >= 0 ? sum : sum / 4, i));
    }
    LAUNCH(with_leaky_run(NULL, x->device, bias->device, z->device));
}

static void heuristic_at_launch(void)
{
    for (int n = 511; n <= 513; n++) {
        Array *x = input(FP32, n), *z = output(FP32, n);
        for (int i = 0; i < n; i++)
            want(z, i, at(x, i) + (n == 512 ? 100 : 0));
        LAUNCH(marks_evenness_run(NULL, x->device, z->device, n));
    }
}

static void configs(void)
{
    for (int block = 32; block <= 128; block *= 4) {
        Array *z = output(FP32, 300);
        for (int i = 0; i < 300; i++)
            want(z, i, block);
        LAUNCH((block == 32 ? first_config_run : third_config_run)(NULL, z->device, 300));
    }
    CHECK(third_config_BLOCK == 128);
}

static void clashing_names(void)
{
    Array *x = input(FP32, 64), *z = output(FP32, 64);
    for (int i = 0; i < 64; i++)
        want(z, i, at(x, i) * 1.5 + i + 7);
    LAUNCH(clashing_names_run(NULL, x->device, z->device, 7, 1.5F));
}

TESTS(function_as_constant, reexported_helper, heuristic_at_launch, configs, clashing_names)
