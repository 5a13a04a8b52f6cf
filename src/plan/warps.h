/* warps.h: overrules a number of warps that cannot suit the kernel's blocks. */
#ifndef B2CU_PLAN_WARPS_H
#define B2CU_PLAN_WARPS_H

#include "opt/survey.h"

/* The source's number, less warps that would only repeat another's work, or more for a block that would surely spill.
 */
int fitting_warps(const Survey *survey);
/* Whether there are signs that programs wait for each other. */
bool may_wait_for_programs(const Survey *survey);
/* Whether a program would do the same with more warps than the source asks for. */
bool may_add_warps(const Survey *survey);
/* Whether a loop is short, and does nothing but load and compute element by element. */
bool only_gathers(const Op *loop);

#endif
