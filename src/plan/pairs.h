/* pairs.h: finds the tiles that two neighbouring programs may both fetch, so that one copy can serve their two blocks.
 *
 * In a matmul, the tile of b depends on the program only through its column: pid % per_group // group_rows, say. The
 * pass works that out for the partner too, and compares. So no kernel has to be recognised, and both come to one
 * answer.
 */
#ifndef B2CU_PLAN_PAIRS_H
#define B2CU_PLAN_PAIRS_H

#include "plan/form.h"

/* Whether its dots only add to sums, on enough warps to fill a multiprocessor. Only bytes then hold up the tensor
 * cores. */
bool is_large_matmul(const Survey *survey);
/* Adds an IN_COMMON for each such fetch of a pipelined kernel. */
void pass_pair(Kernel *kernel);
/* Pairs the blocks if TMA can copy enough of what they have in common. */
void plan_pairs(const Form *form, Roles *roles);

#endif
