/* recording.h: the cells that each program of one launch read and wrote, as b2cu_watch reported them. */
#ifndef B2CU_EXPLAIN_RECORDING_H
#define B2CU_EXPLAIN_RECORDING_H

#include "ir/ir.h"

/* The page draws no more than this, so whoever records may stop here. */
enum { MAX_TOUCHES = 1 << 22 };

typedef struct RecordedArray {
    const char *name; /* of its parameter */
    Scalar scalar;
    int rank;
    const int64_t *extents; /* in the order of memory: the last axis is contiguous */
} RecordedArray;

/* One call of b2cu_watch. */
typedef struct Touch {
    int64_t offset;    /* in the array's elements; it may lie outside the array */
    uint32_t program;  /* x + grid[0] * (y + grid[1] * z) */
    int32_t site;      /* an index into the watched ops */
    int16_t array;     /* the one that the address is in, or nearest to; -1 if none */
    uint8_t is_active; /* 0 where the mask is false */
} Touch;

typedef struct Recording {
    uint32_t grid[3];
    StringList arguments; /* "n=1000", as the user wrote them */
    VECTOR(RecordedArray) arrays;
    VECTOR(const Op *) sites; /* of the translation that ran */
    const Touch *touches;     /* each program's in the order of their calls; programs may interleave */
    int num_touches;
    bool is_cut_short; /* there were more */
} Recording;

#endif
