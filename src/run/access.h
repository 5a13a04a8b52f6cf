/* access.h: gathers the calls of b2cu_watch, which come thread by thread, into whole accesses. */
#ifndef B2CU_RUN_ACCESS_H
#define B2CU_RUN_ACCESS_H

#include "ir/ir.h"
#include "run/module.h"

typedef struct SeenElement {
    uintptr_t address;
    bool is_active;
} SeenElement;

/* One execution of one op by one program. */
typedef struct SeenAccess {
    uint32_t program[3], grid[3];
    const Op *op;
    int count, num_seen;
    SeenElement *elements; /* row-major in the block */
    int capacity;
} SeenAccess;

/* More than one access is open only while programs wait for each other. */
typedef struct Gatherer {
    Arena *arena;
    const OpList *sites;
    VECTOR(SeenAccess) open;
} Gatherer;

/* Returns the access that this element completes, which stays valid until the next call; or NULL. */
const SeenAccess *gather_sighting(Gatherer *gatherer, const B2cuSighting *sighting);

/* A block of pointers, or one. */
static inline Type access_type(const Op *op)
{
    return operand(op, ACCESS_POINTER)->type;
}

/* Of one element. */
static inline int access_bytes(const Op *op)
{
    return scalar_info[access_type(op).scalar].bytes;
}

#endif
