// shuffle.cuh: the lanes of a warp read each other's registers. All 32 must take part.
#pragma once

// modelled helper: shuffle_xor
// Returns the value held by lane (this lane ^ lane_mask). The whole warp trades registers, 32 bits at a time.
template <typename T> static __device__ __forceinline__ T shuffle_xor(T value, int lane_mask)
{
    uint32_t words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (uint32_t &word : words)
        word = __shfl_xor_sync(0xffffffff, word, lane_mask);
    memcpy(&value, words, sizeof(T));
    return value;
}

// modelled helper: shuffle
// Returns the value held by the given lane, modulo 32. The whole warp trades registers, 32 bits at a time.
template <typename T> static __device__ __forceinline__ T shuffle(T value, int lane)
{
    uint32_t words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (uint32_t &word : words)
        word = __shfl_sync(0xffffffff, word, lane);
    memcpy(&value, words, sizeof(T));
    return value;
}
