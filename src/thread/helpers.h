/* helpers.h: what later passes may ask of a call in thread code. helpers.def has a row for each helper. */
#ifndef B2CU_THREAD_HELPERS_H
#define B2CU_THREAD_HELPERS_H

typedef enum HelperKind {
    HELPER_NONE, /* arithmetic, which has no effect */
#define HELPER(name, spelling, effects, bytes, lanes) HELPER_##name,
#include "thread/helpers.def"
#undef HELPER
    NUM_HELPER_KINDS
} HelperKind;

enum HelperEffect {
    MOVES = 1 << 0,          /* from its second argument to its first */
    UPDATES = 1 << 1,        /* its first argument, atomically */
    COPIES_BOX = 1 << 2,     /* to its first argument, by TMA */
    DESCRIBES_TILE = 1 << 3, /* its result stands for the tile at its first argument */
    JOINS_LANES = 1 << 4,    /* all lanes of a warp must call it together */
    WAITS_FOR_LANES = 1 << 5,
    WAITS_FOR_BLOCK = 1 << 6,
    WAITS_FOR_ROLE = 1 << 7, /* the producer for the consumers, or they for it */
    WAITS_FOR_TURN = 1 << 8,
    STORES_BOX = 1 << 9, /* from its last argument, by TMA */
};

typedef struct HelperInfo {
    const char *spelling;
    unsigned effects;
    int bytes, lanes;
} HelperInfo;

extern const HelperInfo helper_info[NUM_HELPER_KINDS];

/* The row for `bytes`, in the family whose narrowest is `first`. */
HelperKind helper_of_width(HelperKind first, int bytes);

#endif
