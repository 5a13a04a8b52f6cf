/* c_program.c: a C99 program uses the runtime's C interface, and loads shared libraries that each hold a runtime. */
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int failed;

static void check(int holds, const char *text)
{
    if (!holds)
        printf("FAIL %s\n", text);
    failed += !holds;
}

#define CHECK(condition) check(condition, #condition)

/* The libraries' symbols are made global, which is when one could capture the calls of another. */
static void check_library(const char *path, int number, cudaStream_t stream, int *device)
{
    cudaError_t (*launch)(cudaStream_t, dim3, int *) = NULL;
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = library ? dlsym(library, "reverse_launch") : NULL;
    CHECK(symbol != NULL);
    if (!symbol)
        return;
    memcpy((void *)&launch, (void *)&symbol, sizeof launch);
    const dim3 grid = {1, 1, 1};
    int host[64] = {0};
    CHECK(dlsym(library, "cudaGetLastError") == NULL && dlsym(library, "shared_memory") == NULL);
    CHECK(launch(stream, grid, device) == cudaSuccess);
    CHECK(cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, stream) == cudaSuccess);
    CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
    CHECK(host[0] == 63 + number && host[63] == number);
}

int main(int argc, char **argv)
{
    int count = 0;
    void *device = NULL;
    cudaStream_t stream = NULL;
    cudaEvent_t start = NULL, end = NULL;
    float milliseconds = -1;
    CHECK(argc == 3);
    CHECK(cudaGetDeviceCount(&count) == cudaSuccess && count == 1);
    CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice && cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(strcmp(cudaGetErrorString(cudaErrorInvalidValue), "invalid argument") == 0);
    CHECK(cudaMalloc(&device, (size_t)1 << 60) == cudaErrorMemoryAllocation);
    CHECK(cudaMalloc(&device, 256) == cudaSuccess && (size_t)device % 256 == 0);
    CHECK(cudaMemset(device, 1, 256) == cudaSuccess);
    CHECK(cudaMemcpy(&count, device, sizeof count, cudaMemcpyDeviceToHost) == cudaSuccess && count == 0x01010101);
    CHECK(cudaStreamCreate(&stream) == cudaSuccess);
    CHECK(cudaEventCreate(&start) == cudaSuccess && cudaEventCreate(&end) == cudaSuccess);
    CHECK(cudaEventRecord(start, stream) == cudaSuccess);
    for (int number = 1; number < argc; number++)
        check_library(argv[number], number, stream, device);
    CHECK(cudaEventRecord(end, stream) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess && milliseconds > 0);
    CHECK(cudaEventDestroy(start) == cudaSuccess && cudaEventDestroy(end) == cudaSuccess);
    CHECK(cudaStreamDestroy(stream) == cudaSuccess && cudaFree(device) == cudaSuccess);
    return failed > 0;
}
