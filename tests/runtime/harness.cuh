// harness.cuh: the helpers, for either device, and checks that a kernel makes of itself.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __CUDACC__
#include "../../runtime/device/arithmetic.cuh"
#include "../../runtime/device/async_copy.cuh"
#include "../../runtime/device/atomic.cuh"
#include "../../runtime/device/cache_hints.cuh"
#include "../../runtime/device/copy.cuh"
#include "../../runtime/device/launch.cuh"
#include "../../runtime/device/load_matrices.cuh"
#include "../../runtime/device/mma.cuh"
#include "../../runtime/device/print.cuh"
#include "../../runtime/device/shuffle.cuh"
#else
#include "plain_helpers.cuh" // the chunks that are not modelled, cut out by CMakeLists.txt
#endif

extern __shared__ __align__(1024) char shared_memory[];

// What every test kernel receives: counters, and zeroed global memory to work in.
struct Test {
    int checks, failures;
    __align__(16) unsigned char memory[1 << 16];
};

static __device__ __attribute__((noinline, unused)) void expect(Test *test, bool holds, const char *text, int line)
{
    atomic_add(&test->checks, 1);
    if (!holds && atomic_add(&test->failures, 1) < 4)
        printf("  line %d, thread %d: %s\n", line, (int)threadIdx.x, text);
}

#define EXPECT(...) expect(test, (__VA_ARGS__), #__VA_ARGS__, __LINE__)

// Bits that look random, and that any thread can compute.
static __host__ __device__ inline uint32_t noise(uint32_t x)
{
    x = (x + 1) * 0x9e3779b1;
    x = (x ^ x >> 15) * 0x85ebca6b;
    return x ^ x >> 13;
}

struct Outcome {
    cudaError_t error;
    int checks, failures;
};

template <typename Launch> static Outcome run_launch(Launch launch)
{
    Test *test = NULL;
    int counters[2] = {};
    cudaError_t error = cudaMalloc(&test, sizeof *test);
    error = error ? error : cudaMemset(test, 0, sizeof *test);
    error = error ? error : launch(test);
    error = error ? error : cudaMemcpy(counters, test, sizeof counters, cudaMemcpyDeviceToHost);
    cudaFree(test);
    return {error, counters[0], counters[1]};
}

static inline Outcome run_kernel(void (*kernel)(Test *), dim3 grid, dim3 block, size_t shared_bytes,
                                 bool together = false)
{
    const cudaLaunchConfig_t config = {grid, block, shared_bytes, NULL, NULL, 0};
    return run_launch([&](Test *test) {
        return together ? launch_together(config, kernel, test) : cudaLaunchKernelEx(&config, kernel, test);
    });
}
