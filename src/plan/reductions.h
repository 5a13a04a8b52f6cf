/* reductions.h: the work that a reduction in a loop can leave out of each trip. */
#ifndef B2CU_PLAN_REDUCTIONS_H
#define B2CU_PLAN_REDUCTIONS_H

#include "plan/form.h"

/* After the layouts. */
void plan_reductions(Form *form);

#endif
