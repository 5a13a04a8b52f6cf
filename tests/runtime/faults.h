// faults.h: how the tests of the CPU runtime's strictness run a kernel and judge its end.
#pragma once

#include "harness.cuh"

#include <unistd.h>

inline int failed;

inline void check(bool holds, const char *text, int line)
{
    if (!holds)
        printf("FAIL line %d: %s\n", line, text);
    failed += !holds;
}

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

using Kernel = void (*)(Test *);
using Launcher = cudaError_t (*)(Test *);

// The run must end in this error and a message with these words.
template <typename Run> bool ends_in(cudaError_t error, const char *words, Run run)
{
    FILE *capture = tmpfile();
    if (!capture)
        return false;
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    const Outcome outcome = run();
    dup2(saved, STDERR_FILENO);
    close(saved);
    char message[512] = "";
    const bool has_message = pread(fileno(capture), message, sizeof message - 1, 0) > 0;
    fclose(capture);
    printf("%s: %s", cudaGetErrorName(outcome.error), message);
    return has_message && strstr(message, words) && outcome.error == error && cudaGetLastError() == error &&
           cudaGetLastError() == cudaSuccess;
}

inline bool fails(cudaError_t error, const char *words, Kernel kernel, int threads = 64, size_t shared_bytes = 1024)
{
    return ends_in(error, words, [&] { return run_kernel(kernel, 2, threads, shared_bytes); });
}

inline bool fails(cudaError_t error, const char *words, Launcher launcher)
{
    return ends_in(error, words, [&] { return run_launch(launcher); });
}

inline bool is_clean(Outcome outcome)
{
    return outcome.error == cudaSuccess && outcome.checks > 0 && outcome.failures == 0;
}

inline bool passes(Kernel kernel, dim3 grid = 2, dim3 block = 64, size_t shared_bytes = 1024)
{
    return is_clean(run_kernel(kernel, grid, block, shared_bytes));
}

inline bool passes(Launcher launcher)
{
    return is_clean(run_launch(launcher));
}
