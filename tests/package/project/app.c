/* app.c: prints the last element that the kernel fills. */
#include <stdio.h>

#include "fill_kernels.h"

int main(void)
{
    int values[100] = {0};
    void *device = NULL;
    if (cudaMalloc(&device, sizeof values) != cudaSuccess || fill_integers_run(NULL, device, 100) != cudaSuccess ||
        cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("%d\n", values[99]);
    return cudaFree(device) != cudaSuccess;
}
