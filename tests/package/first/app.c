/* app.c: squares 0 to 999 on the device, and prints the sum. */
#include <stdio.h>

#include "square_kernels.h"

int main(void)
{
    enum { COUNT = 1000 };
    float values[COUNT], *device = NULL;
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
        return puts("Skipped: there is no GPU.") < 0;
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    if (cudaMalloc((void **)&device, sizeof values) != cudaSuccess ||
        cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice) != cudaSuccess ||
        square_run(NULL, device, COUNT) != cudaSuccess ||
        cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += values[i];
    printf("%.0f\n", sum);
    return cudaFree(device) != cudaSuccess;
}
