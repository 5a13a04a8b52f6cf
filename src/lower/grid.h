/* grid.h: which program a thread runs, where that is not simply its CUDA block. */
#ifndef B2CU_LOWER_GRID_H
#define B2CU_LOWER_GRID_H

#include "lower/lowering.h"

/* Adds the parameter that says how many programs there are. */
void declare_grid(Lowering *lowering);
/* Counts from the far end of the axes for which the form asks that. */
void reverse_program_ids(Lowering *lowering);
/* A block, or a cluster, runs one program after another. */
void open_program_loop(Lowering *lowering);
/* Each warp takes one program, or returns if none is left. */
void take_warp_program(Lowering *lowering);
/* After a loop that the blocks of a cluster may have shared: the first gets the totals, and the others are done. */
void finish_shared_loop(Lowering *lowering, const Op *loop, Variable *scratch);
/* What an OP_SHARE gives. */
Expression *first_shared_trip(Lowering *lowering, const Op *share, Expression *stop, Expression *step);

#endif
