/* accesses.h: the way of each load, store and fetch. */
#ifndef B2CU_PLAN_ACCESSES_H
#define B2CU_PLAN_ACCESSES_H

#include "plan/form.h"

/* After the checks. Also arranges the fetched tiles. */
void plan_accesses(Form *form);
/* Whether the first `count` operands can be computed along these bits without an array, which only an unrolled loop
 * could index. */
bool needs_no_array(const Form *form, const Op *op, int count, uint32_t bits);
/* As cp.async does, where the mask fails. */
bool fills_with_zero(const Op *fetch);

#endif
