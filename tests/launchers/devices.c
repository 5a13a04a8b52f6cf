/* devices.c: one launcher on several emulated devices. What it learns of one, or sets on one, holds for no other. */
#include "product.h"

static void check_on(int device, int64_t stride)
{
    CHECK_CUDA(cudaSetDevice(device));
    Product product = new_product(stride, device);
    CHECK_CUDA(run_product(NULL, &product));
    check_product(&product);
    free_product(&product);
}

int main(void)
{
    enum { HOPPER, AMPERE, SECOND_HOPPER, TURING };
    int count = 0;
    REQUIRE(setenv("B2CU_DEVICES", "90,80,90,75", 1) == 0);
    CHECK_CUDA(cudaGetDeviceCount(&count));
    REQUIRE(count == 4 && cudaSetDevice(count) == cudaErrorInvalidDevice);
    for (int round = 0; round < 2; round++) {
        /* It has room for two of the ring's three stages. */
        check_on(TURING, DEPTH);
        check_on(TURING, DEPTH + 1);
        check_on(HOPPER, DEPTH);
        check_on(AMPERE, DEPTH);
        check_on(SECOND_HOPPER, DEPTH);
        check_on(SECOND_HOPPER, DEPTH + 1);
    }
    return EXIT_SUCCESS;
}
