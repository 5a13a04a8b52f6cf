/* kept_operands.h: steers round a fault of ptxas 12.8 to 13.0.
 *
 * ptxas gives a wgmma the registers of an earlier one's left operand, if no instruction further down reads them. It
 * overlooks that a loop comes back to the earlier one. So an operand in registers must be made anew in every trip.
 */
#ifndef B2CU_PLAN_KEPT_OPERANDS_H
#define B2CU_PLAN_KEPT_OPERANDS_H

#include "plan/form.h"

/* Whether the dot's left operand lies in registers that another dot could overwrite. All dots must have plans. */
bool may_lose_left_operand(const Form *form, const Op *dot);

#endif
