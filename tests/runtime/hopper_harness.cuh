// hopper_harness.cuh: the Hopper helpers, for either device, and what cases that are judged on the host share.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <stdint.h>

#ifdef __CUDACC__
#include "../../runtime/device/hopper.cuh"
#include "../../runtime/device/tma.cuh"
#include "../../runtime/device/wgmma.cuh"
#pragma nv_diag_suppress declared_but_not_referenced // the other helpers
#endif
#include "harness.cuh"

#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <vector>

// A case returns what is wrong, or nothing. It throws a cudaError_t if the device failed.
struct Case {
    std::string name;
    std::function<std::string()> run;
};

template <typename... Values> static std::string format(const char *pattern, Values... values)
{
    char text[256];
    snprintf(text, sizeof text, pattern, values...);
    return text;
}

static inline void require(cudaError_t error)
{
    if (error != cudaSuccess)
        throw error;
}

// An array on both sides.
template <typename T> struct Mirrored {
    std::vector<T> host;
    T *device = nullptr;

    explicit Mirrored(size_t count) : host(count)
    {
        require(cudaMalloc(&device, count * sizeof(T)));
    }
    Mirrored(const Mirrored &) = delete;
    ~Mirrored()
    {
        if (!std::uncaught_exceptions()) // cudaFree would wait for a kernel that hangs
            cudaFree(device);
    }
    T *upload()
    {
        require(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
        return device;
    }
    void download()
    {
        require(cudaMemcpy(host.data(), device, host.size() * sizeof(T), cudaMemcpyDeviceToHost));
    }
};

// Runs the kernel to its end, on at most as many blocks as the device holds at once.
template <typename... Parameters, typename... Arguments>
static void run_resident(void (*kernel)(Parameters...), int blocks, int threads, int shared_bytes,
                         Arguments... arguments)
{
    blocks = min(blocks, resident_blocks(kernel, threads, shared_bytes));
    cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), (size_t)shared_bytes, NULL, NULL, 0};
    require(cudaLaunchKernelEx(&config, kernel, arguments...));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    cudaError_t state = cudaErrorNotReady;
    while ((state = cudaStreamQuery(NULL)) == cudaErrorNotReady)
        require(std::chrono::steady_clock::now() < deadline ? cudaSuccess : cudaErrorLaunchTimeout);
    require(state);
}

struct Mismatches {
    int count = 0, total = 0;
    std::string first;

    void compare(const char *what, int row, int column, double got, double wanted)
    {
        total++;
        if (got != wanted && count++ == 0)
            first = format("%s(%d, %d) is %.10g, not %.10g", what, row, column, got, wanted);
    }
    std::string verdict() const
    {
        return count == 0 && total > 0 ? "" : format("%d of %d differ; %s", count, total, first.c_str());
    }
};

// Where a byte of a swizzled tile lies. The 16-byte chunks of a row are reordered by the number of its 128-byte line.
static __host__ __device__ inline int tile_offset(int row, int byte, int row_bytes)
{
    const int line = row * row_bytes / 128, chunks = row_bytes / 16;
    return row * row_bytes + (byte / 16 ^ line % chunks) * 16 + byte % 16;
}

// From -3 to 3, which every type holds exactly.
static inline int small_value(int matrix, int row, int column)
{
    return (int)(noise((matrix * 1024 + row) * 1024 + column) % 7) - 3;
}
