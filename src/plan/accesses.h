/* accesses.h: the way of each load, store and fetch. */
#ifndef B2CU_PLAN_ACCESSES_H
#define B2CU_PLAN_ACCESSES_H

#include "plan/form.h"

/* After the checks. Also arranges the fetched tiles. */
void plan_accesses(Form *form);
/* After the roles have their registers. */
void fit_batches_to_producer(const Form *form);
/* As cp.async does, where the mask fails. */
bool fills_with_zero(const Op *fetch);

#endif
