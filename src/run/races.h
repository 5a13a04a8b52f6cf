/* races.h: finds two programs that meet at one address in no fixed order, where one of them writes.
 *
 * Atomics and polling loads do not race with each other. An access comes before another program's if its own program
 * then made a releasing atomic, and the other acquired an address that was released at that time or later. Comparing
 * times instead of following the chain may miss a race, but never invents one, and costs the same for any grid.
 */
#ifndef B2CU_RUN_RACES_H
#define B2CU_RUN_RACES_H

#include "run/access.h"
#include "run/memory.h"

typedef struct RaceFinder RaceFinder;

typedef struct Race {
    int index; /* in the block of the later access */
    const Op *earlier;
    uint32_t earlier_program[3];
} Race;

RaceFinder *race_finder_create(Arena *arena, const PlacedArrayList *arrays);

/* Takes note of an access whose active elements are aligned and lie inside the arrays. True if it races. */
bool find_race(RaceFinder *finder, const SeenAccess *access, Race *race);

#endif
