/* harness_test.c: the harness must notice each kind of fault. Host code stands in for the kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static cudaError_t write_float(const Array *array, int index, float value)
{
    return cudaMemcpy((float *)array->device + index, &value, sizeof value, cudaMemcpyHostToDevice);
}

/* Wants 1 in element 0, which a correct kernel writes; this one writes `value` there and then 5 at `stray`. */
static void launch_writing(float value, int stray)
{
    Array *z = output(FP32, 4);
    want(z, 0, 1);
    tolerate(z, 1e-3);
    LAUNCH((write_float(z, stray, 5), write_float(z, 0, value)));
}

static void right(void)
{
    launch_writing(1.001F, 0);
    CHECK(rounded(FP16, 0.1) == 0x1.998p-4 && rounded(FP16, 2049) == 2048 && rounded(FP16, 65520) == INFINITY);
    CHECK(rounded(FP16, 0x1.8p-24) == 0x1p-23 && rounded(BF16, -259) == -260 && rounded(FP32, 0.1) == 0.1F);
    CHECK(rounded(FP8E4, 1e9) == 448 && rounded(FP8E5, -INFINITY) == -57344 && isnan(rounded(FP8E4, NAN)));
    CHECK(rounded(FP64, 0.1) == 0.1 && rounded(FP64, 0) == 0 && rounded(I8, 200) == -56 && rounded(U16, -1) == 65535);
}

static void wrong_value(void)
{
    launch_writing(1.01F, 0);
}

static void not_a_number(void)
{
    launch_writing(NAN, 0);
}

static void other_element(void)
{
    launch_writing(1, 3);
}

static void before_the_start(void)
{
    launch_writing(1, -1);
}

static void past_the_end(void)
{
    launch_writing(1, 4);
}

static void launcher_error(void)
{
    Array *z = filled(FP32, 1, 1);
    want(z, 0, 1);
    LAUNCH(cudaErrorInvalidValue);
}

int main(void)
{
    Test *const faulty[] = {wrong_value, not_a_number, other_element, before_the_start, past_the_end, launcher_error};
    for (int i = 0; i < COUNT_OF(faulty); i++) {
        if (run_tests((Test *const[]){faulty[i], NULL}, "meant_to_fail", NULL) != EXIT_FAILURE) {
            printf("fault %d went unnoticed\n", i);
            return EXIT_FAILURE;
        }
    }
    return run_tests((Test *const[]){right, NULL}, "right", NULL);
}
