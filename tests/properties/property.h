/* property.h: runs a property for many seeds. A program takes the first seed and their number. */
#ifndef B2CU_TESTS_PROPERTY_H
#define B2CU_TESTS_PROPERTY_H

#include <stdio.h>
#include <stdlib.h>

#include "../random/dice.h"
#include "ir/type.h"

/* Makes the calling function return false. */
#define HOLDS(condition)                                                                                               \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            return printf("%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition), false;                         \
    } while (0)

static inline int check_seeds(bool (*property)(Arena *arena, Dice *dice), int usual_count, int count, char **words)
{
    const long first = count > 1 ? strtol(words[1], NULL, 10) : 1;
    const long end = first + (count > 2 ? strtol(words[2], NULL, 10) : usual_count);
    for (long seed = first; seed < end; seed++) {
        Arena arena = {0};
        const bool holds = property(&arena, &(Dice){scramble((uint64_t)seed)});
        arena_release(&arena);
        if (!holds)
            return printf("seed %ld failed\n", seed), 1;
    }
    return printf("%ld seeds passed\n", end - first), 0;
}

static inline Shape random_shape(Dice *dice, int rank, int bits)
{
    Shape shape = {.rank = (uint8_t)rank};
    for (int i = 0; i < bits; i++)
        shape.bits[between(dice, 0, rank - 1)]++;
    return shape;
}

#endif
