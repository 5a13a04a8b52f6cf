/* engine.c: a library that calls a kernel. */
#include "fill_kernels.h"

/* The last element that the kernel fills, or -1. */
int last_element(void)
{
    int values[100] = {0};
    void *device = NULL;
    if (cudaMalloc(&device, sizeof values) != cudaSuccess || fill_integers_run(NULL, device, 100) != cudaSuccess ||
        cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess)
        return -1;
    return cudaFree(device) == cudaSuccess ? values[99] : -1;
}
