/* order.h: a GPU starts programs in the order of their ids. If the later ones are longer, as in causal attention, it
 * ends with a few long ones and is otherwise idle. So those start first.
 */
#ifndef B2CU_PLAN_ORDER_H
#define B2CU_PLAN_ORDER_H

#include "opt/survey.h"

/* The axes of the grid that should be run from their far end. */
uint32_t axes_to_reverse(const Survey *survey);

#endif
