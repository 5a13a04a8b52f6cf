/* reduce.h: reductions. */
#ifndef B2CU_LOWER_REDUCE_H
#define B2CU_LOWER_REDUCE_H

#include "lower/lowering.h"

/* The product of a dot and a factor, whose reduction takes the dot itself. It gets no array. */
void lower_scaling(Lowering *lowering, const Op *multiply);
/* Stops short of combining the warps' totals, so that the next reduction can share the barrier. */
void lower_reduce(Lowering *lowering, const Op *op);
/* Does the rest, unless it can wait until after `next`, which may be NULL. */
void finish_reductions(Lowering *lowering, const Op *next);
/* After a loop: does what its reductions left. */
void finish_running_totals(Lowering *lowering, const Op *loop);

#endif
