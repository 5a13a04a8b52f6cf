/* promises.c: a launcher refuses arguments that break a :16 promise, and then runs nothing. */
#include "add.h"

int main(void)
{
    void *memory = 0;
    if (cudaMalloc(&memory, 64 * sizeof(float)) != cudaSuccess)
        return 1;
    float *x = memory;
    for (int i = 0; i < 64; i++)
        x[i] = 1;
    if (add_run(0, x + 1, x, x, 32) != cudaErrorInvalidValue || add_run(0, x, x, x, 33) != cudaErrorInvalidValue)
        return 2;
    if (add_run(0, x, x, x, 0) != cudaSuccess || x[0] != 1)
        return 3;
    if (add_run(0, x, x, x, 32) != cudaSuccess || x[31] != 2 || x[32] != 1)
        return 4;
    return cudaFree(memory) != cudaSuccess;
}
