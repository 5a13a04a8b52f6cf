/* pack.h: a GPU starts only so many CUDA blocks in a microsecond. Programs that are too small to keep its memory busy
 * at that rate are packed, several to a block, for a launcher to choose where the grid is large.
 */
#ifndef B2CU_PLAN_PACK_H
#define B2CU_PLAN_PACK_H

#include "plan/candidate.h"

/* A copy of the kernel that is packed, with the warps that suit it; or NULL. `refusal` says why, if its programs are
 * small but cannot be packed. */
Kernel *pack_kernel(const Planner *planner, const Survey *source, Refusal *refusal);

#endif
