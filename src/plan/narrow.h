/* narrow.h: the ways in which a target's function fetches a tile element by element, where no vector fits. */
#ifndef B2CU_PLAN_NARROW_H
#define B2CU_PLAN_NARROW_H

#include "plan/form.h"

/* After the accesses, and after the roles have their registers. */
void plan_narrow_fetches(const Form *form);

#endif
