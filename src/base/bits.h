/* bits.h: small integer functions. */
#ifndef B2CU_BASE_BITS_H
#define B2CU_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

static inline int minimum(int left, int right)
{
    return left < right ? left : right;
}

static inline int maximum(int left, int right)
{
    return left > right ? left : right;
}

static inline bool is_power_of_two(int64_t number)
{
    return number > 0 && (number & (number - 1)) == 0;
}

/* 64 for zero. For a power of two this is its logarithm. */
static inline int trailing_zeros(uint64_t number)
{
    return __builtin_popcountll((number & (0 - number)) - 1);
}

static inline int count_ones(uint64_t number)
{
    int count = 0;
    for (; number; number &= number - 1)
        count++;
    return count;
}

static inline bool has_bit(uint32_t set, int bit)
{
    return set >> bit & 1;
}

/* The set of `count` bits that starts at `first`. */
static inline uint32_t bit_range(int first, int count)
{
    return ((1U << count) - 1) << first;
}

#endif
