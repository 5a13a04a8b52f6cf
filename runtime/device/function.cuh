// function.cuh: what the C of a host function runs on the host.
#pragma once

// helper: smaller_of
static inline int64_t smaller_of(int64_t a, int64_t b) { return a < b ? a : b; }

// helper: larger_of
static inline int64_t larger_of(int64_t a, int64_t b) { return a > b ? a : b; }

// helper: reserve_room
// Makes a part of the workspace large enough for a temporary. Each part is a multiple of 256 bytes.
static inline void reserve_room(uint64_t *bytes, int64_t count, size_t element_bytes)
{
    if (count > 0 && (uint64_t)count * element_bytes > *bytes)
        *bytes = ((uint64_t)count * element_bytes + 255) / 256 * 256;
}

// helper: count_multiprocessors
// Of the current device; 0 if there is none.
static inline int64_t count_multiprocessors()
{
    int device = 0, count = 0;
    if (cudaGetDevice(&device) || cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device))
        return 0;
    return count;
}
