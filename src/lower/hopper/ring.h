/* ring.h: a kernel with two roles: many programs to a block, and the ring of stages between the roles. */
#ifndef B2CU_LOWER_HOPPER_RING_H
#define B2CU_LOWER_HOPPER_RING_H

#include "lower/lowering.h"

typedef struct Ring {
    bool is_producer; /* the role being lowered */
    Variable *warp;   /* of the producer */
    Variable *stages, *bytes, *filled_barriers, *emptied_barriers, *stage, *phase;
    Body *prologue;
    Expression *stores_box, *stored_offset; /* whether TMA takes the kernel's result, and to where; or NULL */
    Expression *filled;                     /* of this trip's stage */
    Expression *paired;                     /* whether the block has a partner; NULL if it never has */
} Ring;

/* Returns false if the producer's part turns out to need more than it has. */
bool lower_roles(Lowering *lowering);
void lower_role_loop(Lowering *lowering, const Op *op);

#endif
