/* split.h: a loop that only adds up can be shared among the blocks of a cluster, if there are too few programs for the
 * GPU. The launcher chooses how many share it, and one block alone runs it all.
 */
#ifndef B2CU_PLAN_SPLIT_H
#define B2CU_PLAN_SPLIT_H

#include "plan/form.h"

/* Has the kernel's loop of dots run only its block's share of the trips. Returns why it cannot, if so. */
Refusal pass_split(Kernel *kernel);
/* Whether the loop's result is one of the sums that the blocks must add up. */
bool is_shared_sum(const Value *result);
/* Decides whether the ring, whose size is known by now, can hold those sums. */
void plan_split(const Form *form, Roles *roles);

#endif
