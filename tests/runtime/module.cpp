// module.cpp: a kernel in a shared library, declared as generated files declare theirs. Built once for each NUMBER.
#include <cuda_runtime.h>

template <int OFFSET> static __global__ void __launch_bounds__(64, 1) reverse(int *out)
{
    extern __shared__ __align__(1024) char shared_memory[];
    int *cells = (int *)shared_memory;
    cells[threadIdx.x] = (int)threadIdx.x + OFFSET;
    __syncthreads();
    out[threadIdx.x] = cells[63 - threadIdx.x];
}

extern "C" cudaError_t reverse_launch(cudaStream_t stream, dim3 grid, int *out)
{
    cudaLaunchConfig_t config = {grid, dim3(64), 256, stream, NULL, 0};
    return cudaLaunchKernelEx(&config, reverse<NUMBER>, out);
}
