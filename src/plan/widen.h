/* widen.h: a kernel that runs several programs as one. Each value that depends on the program gains a first axis, with
 * an element for each of them.
 */
#ifndef B2CU_PLAN_WIDEN_H
#define B2CU_PLAN_WIDEN_H

#include "ir/ir.h"

/* The kernel's variance must have no obstacle. In the result, PROGRAM_ID is the place of the CUDA block, and
 * NUM_PROGRAMS is still the extent of the caller's grid, which must be at least that of a pack. */
Kernel *widen_kernel(const Kernel *source, Packing packing);

#endif
