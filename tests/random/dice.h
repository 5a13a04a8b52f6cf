/* dice.h: seeded random choices. C leaves the order of arguments open, so no call holds two draws. */
#ifndef B2CU_TESTS_DICE_H
#define B2CU_TESTS_DICE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct Dice {
    uint64_t state;
} Dice;

/* SplitMix64's finaliser. */
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(Dice *dice)
{
    return scramble(dice->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* Both ends are included. */
static inline int between(Dice *dice, int least, int most)
{
    return most <= least ? least : least + (int)(random_bits(dice) % (uint64_t)(most - least + 1));
}

static inline bool chance(Dice *dice, int percent)
{
    return between(dice, 0, 99) < percent;
}

#define ONE_OF(dice, ...) ((const int[]){__VA_ARGS__}[between((dice), 0, COUNT_OF(((const int[]){__VA_ARGS__})) - 1)])

#endif
