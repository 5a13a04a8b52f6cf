// omit.h: goes before a generated file. The barrier on the line that OMITTED_LINE names then does nothing.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_omitted(int line)
{
    static const char *const text = getenv("OMITTED_LINE");
    static const long omitted = text ? strtol(text, nullptr, 10) : 0;
    static bool was_reached;
    if (line == omitted && !was_reached)
        was_reached = fputs("reached the barrier\n", stderr) >= 0;
    return line == omitted;
}

#define OMITTABLE(call) (is_omitted(__LINE__) ? (void)0 : call)
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __syncthreads() OMITTABLE(__syncthreads())
#define __syncwarp() OMITTABLE(__syncwarp())
// NOLINTEND(bugprone-reserved-identifier)
#define named_barrier_sync(...) OMITTABLE(named_barrier_sync(__VA_ARGS__))
#define fence_async_proxy() OMITTABLE(fence_async_proxy())
