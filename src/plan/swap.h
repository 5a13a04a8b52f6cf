/* swap.h: wgmma reads a right operand of 8 or 32 bits only along K, but takes a left one from registers, which threads
 * can fill in any order. So where the right operand runs across K, a @ b is computed as (b.T @ a.T).T.
 */
#ifndef B2CU_PLAN_SWAP_H
#define B2CU_PLAN_SWAP_H

#include "opt/facts.h"

/* A copy of the kernel with its dots turned round, if all of them need that under these assumptions; else NULL. */
Kernel *swap_operands(const Kernel *kernel, const Assumption *assumptions, const MatrixUnit *unit);

#endif
